// The ideal standard normal distribution.
#include <cmath>
#include <numbers>

#include "stats/stats.hpp"

namespace rngcount::stats {

double normal_mass(double from, double to) {
  if (from >= to) return 0;
  if (to < 0) return normal_mass(-to, -from);
  const long double a = from / std::numbers::sqrt2_v<long double>;
  const long double b = to / std::numbers::sqrt2_v<long double>;
  // Subtract whichever of erf and erfc is small there, so that little cancels.
  return static_cast<double>((a > 0.5L ? std::erfc(a) - std::erfc(b) : std::erf(b) - std::erf(a)) /
                             2);
}

}  // namespace rngcount::stats
