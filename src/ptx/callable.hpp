// A function or a kernel of a PTX file, as something that a question can call.
#pragma once

#include "graph/program.hpp"
#include "ptx/module.hpp"

namespace rngcount::ptx {

// The name is the symbol, or that of the C++ function without its namespace and its parameters. It
// throws a UsageError if several have that name, or if the one cannot be called with scalars.
std::optional<Callable> find_callable(std::span<const Module> modules, std::string_view name);

}  // namespace rngcount::ptx
