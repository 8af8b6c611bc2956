// The CPU back end.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "job/backend.hpp"

namespace rngcount::cpu {

// The most hits that one thread lists for a tile. It is low because many threads list at once.
constexpr u64 max_thread_hits = max_tile_hits / 16;

// The vector targets that are built in, best first.
std::vector<std::string_view> built_targets();

// The vector targets that are built in and that this processor runs, best first.
std::vector<std::string_view> targets();

// The cores that this process may use, within its affinity mask and its container's quota.
unsigned available_cores();

// When an evaluation is handed to the host's compiler.
enum class Compiling { if_it_pays, at_once };

// `target` is one of `targets()`.
std::unique_ptr<Backend> open(unsigned threads, std::string_view target,
                              Compiling compiling = Compiling::if_it_pays);

// Roughly how long one core of this processor takes over a tile. It asks a model, and runs nothing.
double estimate_seconds(const Job& job, const Tile& tile);

// The host's math library, as results name it: "glibc 2.36".
std::string math_library();

}  // namespace rngcount::cpu
