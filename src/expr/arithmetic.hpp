// The scalar semantics of the language, for the host and for NVRTC: C's, with one fixed result
// wherever C has none. Branch-free where it can be, so that loops over it vectorise.
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

#include "support/portable.hpp"

#ifdef __CUDA_ARCH__
#define RNGCOUNT_GPU_OR_CPU(gpu, cpu) (gpu)
#else
#define RNGCOUNT_GPU_OR_CPU(gpu, cpu) (cpu)
#endif

namespace rngcount::ops {

// TODO(front end): sum, difference, product, quotient, modulo, negative, shifted_left,
// shifted_right, least, greatest, magnitude, is_infinite, is_finite, to_half, to_bfloat16.

// C's conversion, but from a float to an integer it saturates, as in CUDA.
template <class To, class From>
RNGCOUNT_SHARED To convert(From value);

// A conversion to bool.
template <class T>
RNGCOUNT_SHARED u32 truth(T value) {
  return value != T{0};
}

// ops::Apply_name::of(a, b, c) for every row of the table; unused operands are ignored.

}  // namespace rngcount::ops
