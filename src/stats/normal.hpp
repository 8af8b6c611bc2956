// The ideal standard normal distribution.
#pragma once

namespace rngcount::stats {

// P(from < Z < to), to full relative accuracy in the far tails. Either end may be infinite.
double normal_mass(double from, double to);

}  // namespace rngcount::stats
