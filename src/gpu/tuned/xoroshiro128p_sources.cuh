// xoroshiro128+ for steps that take whole outputs. The compiler then knows which half of an output
// each word is, and no test of that is left in the loop.
#pragma once

#include "gpu/kernels/sources.cuh"
#include "rng/xoroshiro128p.hpp"

namespace rngcount::gpu {

template <bool WholeOutputs>
struct XoroshiroStepper : PlainStepper<Xoroshiro> {
  RNGCOUNT_DEVICE explicit XoroshiroStepper(const Xoroshiro& start)
      : PlainStepper<Xoroshiro>({start.state, WholeOutputs ? 0 : start.taken}) {}
};

// `Aligned` is set if every stream starts on an output.
template <bool Aligned>
struct XoroshiroSources {
  template <int Words, int Phase, int Unroll>
  using Source = SteppedSource<XoroshiroStepper<Aligned && Words % 2 == 0>, Words, 2,
                               Words == 1 ? 2 : 8 * Unroll>;
};

}  // namespace rngcount::gpu
