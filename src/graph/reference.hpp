// The true values of the math functions, as nearly as the host can compute them.
#pragma once

#include <limits>

#include "graph/graph.hpp"

namespace rngcount {

// A library function, or an operator that the hardware approximates, in double or long double. It
// has CUDA's special values.
template <class Wide>
Wide reference(Op op, Wide a, Wide b = 0);

// A bound on the relative error of `reference`: 128 ulps of a double, or 16 of a 64-bit
// significand.
template <class Wide>
constexpr Wide reference_error = std::is_same_v<Wide, double> ? 0x1p-45 : 0x1p-59;
static_assert(std::numeric_limits<long double>::digits >= 64);

// The slope of lgamma, at an argument that is not one of its poles.
long double digamma(long double x);

}  // namespace rngcount
