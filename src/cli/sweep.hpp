// The options whose every combination is a row.
#pragma once

#include "cli/arguments.hpp"

namespace rngcount {

// Refuses a list that the command does not sweep, and too many rows before it lists them.
void read_sweep(const Arguments& arguments, Request& request);

}  // namespace rngcount
