// Options that need or exclude each other.
#pragma once

#include "cli/arguments.hpp"

namespace rngcount {

// Throws a UsageError for whatever would otherwise be ignored, or cannot be done.
void check_conflicts(const Arguments& arguments, const Request& request);

}  // namespace rngcount
