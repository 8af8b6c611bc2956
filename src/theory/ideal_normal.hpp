// The chance that a predicate of `z` holds, from the ideal normal distribution.
#pragma once

#include <optional>

#include "graph/program.hpp"
#include "rng/generator.hpp"

namespace rngcount {

struct NormalChance {
  double ideal = 0;
  double slack = 0;  // how far the chance for the library's normal may lie from it
};

// Nothing unless the program's one draw is a normal, and the slack is a small part of the chance.
std::optional<NormalChance> ideal_normal_chance(const Program& program, Generator generator = {});

}  // namespace rngcount
