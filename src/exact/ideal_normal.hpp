// The chance that a predicate of `z` holds for an ideal normal, rounded to a float.
#pragma once

#include <optional>

#include "expr/program.hpp"

namespace rngcount {

// Nothing unless the program's one draw is a normal, and it comes to a modest number of intervals.
std::optional<double> ideal_normal_chance(const Program& program);

}  // namespace rngcount
