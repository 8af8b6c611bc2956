// What the table in ops.def says about each operator and function.
#pragma once

#include <span>
#include <string_view>

#include "expr/program.hpp"

namespace rngcount {

// In rising order of what it asks of a back end.
enum class Math : u8 { exact, library, hardware };

// The most that any node needed by `roots` asks for. A draw of a normal is `library`.
Math math_of(const Graph& graph, std::span<const NodeId> roots, std::span<const Draw> draws = {});

}  // namespace rngcount
