// P(X >= k) of a binomial is the incomplete beta function I_p(a, b), with a = k and b = n - k + 1.
// When a or b is huge, Boost's function is inaccurate, slow or throws, so an asymptotic form is
// used wherever that is accurate. A long double holds every u64 exactly.

#include "stats/stats.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace rngcount::stats {
namespace {

namespace math = boost::math;
using Real = long double;

// Far in a tail an intermediate may overflow on the way to a result of 0 or 1.
constexpr math::policies::policy<math::policies::overflow_error<math::policies::ignore_error>> lax;

constexpr Real saddle_point_from = 1e4;  // in the smaller of a and b
constexpr Real poisson_from = 1e9;       // in a + b

// The first two terms of Temme's uniform expansion: Phi(w) + phi(w) (1/w - 1/u), where u is the
// standardised distance of p from a / (a + b) and w the signed root of the deviance. The next term
// is about min(a, b)^-1.5 / 540.
Real saddle_point(Real a, Real b, Probability p) {
  const Real n = a + b;
  const Real excess = p.p < p.q ? n * p.p - a : b - n * p.q;
  const Real half_deviance =
      -a * math::log1pmx(excess / a, lax) - b * math::log1pmx(-excess / b, lax);
  const Real w = std::copysign(std::sqrt(2 * half_deviance), excess);
  const Real u = excess * std::sqrt(n / (a * b));
  // At the centre the difference cancels, and tends to the skewness term.
  const Real skew = std::abs(w) < 1e-7L ? (b - a) / (3 * std::sqrt(a * b * n)) : 1 / w - 1 / u;
  constexpr Real root_two = std::numbers::sqrt2_v<Real>;
  const Real density = std::exp(-half_deviance) * std::numbers::inv_sqrtpi_v<Real> / root_two;
  return std::erfc(-w / root_two) / 2 + density * skew;
}

// With 1 - x = exp(-t), the beta density is exp(-(many + (few - 1) / 2) t) t^(few - 1) up to a
// factor 1 + O(few t^2): a gamma density. This gives its argument.
Real poisson_mean(Real few, Real many, Probability p) {
  const Real log_q = p.p < p.q ? std::log1p(-Real{p.p}) : std::log(Real{p.q});
  return -(many + (few - 1) / 2) * log_q;
}

Real incomplete_beta(Real a, Real b, Probability p) {
  if (std::min(a, b) >= saddle_point_from) return saddle_point(a, b, p);
  if (a + b < poisson_from) {
    return p.p < p.q ? math::ibeta(a, b, Real{p.p}, lax) : math::ibetac(b, a, Real{p.q}, lax);
  }
  return a < b ? math::gamma_p(a, poisson_mean(a, b, p), lax)
               : math::gamma_q(b, poisson_mean(b, a, {p.q, p.p}), lax);
}

// P(X >= count) for a binomial X, to a relative error below 1e-6.
double binomial_at_least(u64 count, u64 n, Probability p) {
  if (count == 0 || p.q == 0) return 1;
  if (p.p == 0) return 0;
  const Real tail = incomplete_beta(static_cast<Real>(count), static_cast<Real>(n - count + 1), p);
  return static_cast<double>(std::clamp<Real>(tail, 0, 1));
}

// The rate within `bracket` at which P(X >= count) equals `level`.
double rate_with_tail(u64 count, u64 n, double level, Interval bracket) {
  const auto miss = [=](double rate) {
    return binomial_at_least(count, n, Probability::from_double(rate)) - level;
  };
  std::uintmax_t steps = 100;
  const auto [low, high] = math::tools::toms748_solve(
      miss, bracket.low, bracket.high, math::tools::eps_tolerance<double>(48), steps);
  return (low + high) / 2;
}

// The smaller of P(X <= x) and P(X >= x), where X is the number of `hits` that fall among `first`
// trials and not among `second` others. It adds terms outwards from the mode, relative to the term
// there, for as long as a double could show them.
Real smaller_hypergeometric_tail(Real x, Real hits, Real first, Real second) {
  const Real mode = std::floor((hits + 1) * (first + 1) / (first + second + 2));
  Real below = 0, at = 0, above = 0;
  const auto add = [&](Real k, Real term) { (k < x ? below : k > x ? above : at) += term; };
  add(mode, 1);
  for (const Real step : {-1, 1}) {
    Real term = 1;
    for (Real k = mode; term > 1e-330L; k += step) {
      term *= step > 0 ? (hits - k) * (first - k) / ((k + 1) * (second - hits + k + 1))
                       : k * (second - hits + k) / ((hits - k + 1) * (first - k + 1));
      add(k + step, term);
    }
  }
  return (std::min(below, above) + at) / (below + at + above);
}

}  // namespace

TwoCountTest two_count_test(Count first, Count second) {
  // Past this variance the sum would be long, and the distribution is all but normal.
  constexpr Real normal_from = 1e6;
  const auto x = static_cast<Real>(first.hits), hits = x + static_cast<Real>(second.hits);
  const auto a = static_cast<Real>(first.n), b = static_cast<Real>(second.n), n = a + b;
  if (a == 0 || b == 0 || hits == 0 || hits == n) return {};
  const Real variance = hits * (n - hits) * a * b / (n * n * (n - 1));
  const Real excess = x - hits * (a / n);
  const Real twice_the_tail = variance < normal_from
                                  ? 2 * smaller_hypergeometric_tail(x, hits, a, b)
                                  : std::erfc((std::abs(excess) - 0.5L) / std::sqrt(2 * variance));
  return {static_cast<double>(std::min<Real>(twice_the_tail, 1)),
          static_cast<double>(excess / std::sqrt(variance))};
}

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
  // The roots are sought between these bounds. They enclose the Poisson interval, which in turn
  // encloses the binomial one.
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
