// The distribution functions behind the tests. Private to this folder.
#pragma once

#include "stats/binomial.hpp"

namespace rngcount::stats {

// P(X >= count) for a binomial X, to a relative error below 1e-6.
double binomial_at_least(u64 count, u64 n, Probability p);

// The rate within `bracket` at which P(X >= count) equals `level`.
double rate_with_tail(u64 count, u64 n, double level, Interval bracket);

// P(X >= statistic) for a chi-square X.
double chi_square_at_least(double statistic, u64 degrees);

}  // namespace rngcount::stats
