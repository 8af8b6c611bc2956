// The table that opens `compare`: what theory knows of the draws of each generator and layout.
#pragma once

#include "commands/output.hpp"

namespace rngcount {

// A record for each generator and layout of the sweep. In prose, this also prints them.
Record::Table report_generators(std::span<const Entry> rows, bool prose);

}  // namespace rngcount
