#include "stats/binomial.hpp"

#include <algorithm>
#include <cmath>

#include "stats/special.hpp"

namespace rngcount::stats {

double binomial_p_value(u64 count, u64 n, Probability p) {
  const double at_least = binomial_at_least(count, n, p);
  const double at_most = binomial_at_least(n - count, n, {p.q, p.p});
  return std::min(1.0, 2 * std::min(at_least, at_most));
}

Interval clopper_pearson(u64 count, u64 n) {
  if (n == 0) return {0, 1};
  if (count > n - count) {
    const Interval misses = clopper_pearson(n - count, n);
    return {1 - misses.high, 1 - misses.low};
  }
  // The Poisson interval holds the binomial one, and these brackets hold the Poisson one.
  const auto hits = static_cast<double>(count);
  const auto trials = static_cast<double>(n);
  const double rate = hits / trials;
  const double least = std::max(0.0, hits - 2 * std::sqrt(hits)) / trials;
  const double most = std::min(1.0, (hits + 2 * std::sqrt(hits) + 4) / trials);
  constexpr double tail = 0.025;
  return {count == 0 ? 0 : rate_with_tail(count, n, tail, {least, rate}),
          rate_with_tail(count + 1, n, 1 - tail, {rate, most})};
}

double chance_of_any(u64 n, Probability p) { return n == 0 ? 0 : binomial_at_least(1, n, p); }

double z_score(u64 count, u64 n, Probability p) {
  const auto trials = static_cast<long double>(n);
  const long double excess = p.p < p.q ? static_cast<long double>(count) - trials * p.p
                                       : trials * p.q - static_cast<long double>(n - count);
  if (excess == 0) return 0;
  return static_cast<double>(excess / std::sqrt(trials * p.p * p.q));
}

}  // namespace rngcount::stats
