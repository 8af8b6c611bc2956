// Tests and intervals for counts of hits among n independent trials, for every n up to 2^63-1.
#pragma once

#include <optional>
#include <span>

#include "support/portable.hpp"

namespace rngcount::stats {

// The chance p of a hit and the chance q of a miss. Both are kept because 1 - p has few correct
// digits when p is near 1.
struct Probability {
  double p = 0;
  double q = 1;

  // Needs hits <= of, and of > 0.
  static constexpr Probability from_fraction(u64 hits, u64 of) {
    const auto all = static_cast<double>(of);
    return {static_cast<double>(hits) / all, static_cast<double>(of - hits) / all};
  }
  static constexpr Probability from_double(double p) { return {p, 1 - p}; }
};

struct Interval {
  double low = 0;
  double high = 1;
};

// The functions of a count and n need count <= n.

// Twice the smaller of P(X <= count) and P(X >= count), at most 1.
double binomial_p_value(u64 count, u64 n, Probability p);

struct Count {
  u64 hits = 0, n = 0;
};

// Fisher's test of whether two counts have one rate: twice the smaller tail of the first, given
// their sum. The z score is that of the first count, given the same.
struct TwoCountTest {
  double p_value = 1;
  double z_score = 0;
};
TwoCountTest two_count_test(Count first, Count second);

// The 95% Clopper-Pearson interval of the rate; [0, 1] when n is 0.
Interval clopper_pearson(u64 count, u64 n);

// P(X >= 1).
double chance_of_any(u64 n, Probability p);

// How many standard deviations `count` lies above its mean. When only one count is possible, this
// is 0 for that count and infinite for any other.
double z_score(u64 count, u64 n, Probability p);

struct ChiSquare {
  double statistic = 0;
  u64 degrees = 0;
  double p_value = 1;  // of a statistic at least this large
};

// Pearson's test. The two spans must have the same size and, apart from rounding, the same total.
// Cells that expect fewer than 5 are pooled in order, since the test does not hold for them. Cells
// that expect 0 are left out, and a count in one makes the statistic infinite and the p-value 0.
// Otherwise the result is empty if fewer than two cells remain.
std::optional<ChiSquare> chi_square(std::span<const u64> observed,
                                    std::span<const double> expected);

// P(from < Z < to) for a standard normal Z, to full relative accuracy in the far tails. Either end
// may be infinite.
double normal_mass(double from, double to);

}  // namespace rngcount::stats
