// Threefry, with its work shared between the logic unit and the multiplier.
//
// A round is an addition, a rotation and an XOR. The logic unit takes an instruction every second
// clock, and would get all three. A multiplication by a 1 that the compiler cannot see moves the
// additions to the multiplier. That leaves it a little room, so the rotations by 16 go there too,
// as a product and a dot product.
#pragma once

#include "gpu/kernels/counted_source.cuh"
#include "rng/threefry.hpp"

namespace rngcount::gpu {

// Only the GPU calls these, but it does so through functions that the host shares.
struct BalancedThreefrySteps {
  u32 one;

  RNGCOUNT_SHARED static u32 multiply_add(u32 a, u32 b, u32 c) {
    u32 result = 0;
#ifdef __CUDA_ARCH__
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
#else
    result = a * b + c;
#endif
    return result;
  }

  RNGCOUNT_SHARED u32 add(u32 a, u32 b) const { return multiply_add(a, one, b); }

  template <int By>
  RNGCOUNT_SHARED u32 rotated(u32 x) const {
#ifdef __CUDA_ARCH__
    if (By != 16) return __funnelshift_l(x, x, By);
    u32 swapped = 0;  // NVRTC 12.0 lacks __dp2a_lo
    asm("dp2a.lo.u32.u32 %0, %1, 0x100, %2;"
        : "=r"(swapped)
        : "r"(x), "r"(multiply_add(x, one << 16, 0)));
    return swapped;
#else
    return PlainThreefrySteps{}.rotated<By>(x);
#endif
  }
};

// Every launch has blocks of one row.
RNGCOUNT_DEVICE BalancedThreefrySteps balanced_steps() { return {blockDim.y}; }

template <class Generator>
class ThreefryRounds {
 public:
  using G = Generator;

  RNGCOUNT_DEVICE ThreefryRounds(Halves key, u32 size)
      : key_{opaque(key.high), opaque(key.low)}, size_(size) {}

  RNGCOUNT_DEVICE void seek(u32 high) { high_ = high; }
  RNGCOUNT_DEVICE WordPair block(u32 low, u32 k) const {
    return G::Blocks::block(key_, size_, {high_, low + k}, balanced_steps());
  }

 private:
  Halves key_;
  u32 size_, high_ = 0;
};

}  // namespace rngcount::gpu
