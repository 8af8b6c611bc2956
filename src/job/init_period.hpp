// After how many seeds a kernel's own `curand_init` repeats its starts.
#pragma once

#include "job/init.hpp"

namespace rngcount {

// A number of seeds after which a value is proved to repeat, if one is known. It need not be the
// least such number.
using Period = std::optional<u64>;

Period period_of_starts(const InitFormula& init, u64 thread);

}  // namespace rngcount
