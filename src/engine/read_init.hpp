// The text of --init, compiled by the built-in language.
#pragma once

#include "library/sampling.hpp"

namespace rngcount::engine {

// Throws a UsageError unless the text is three integer expressions of what a thread knows.
InitFormula read_init(std::string_view text, Grid grid);

}  // namespace rngcount::engine
