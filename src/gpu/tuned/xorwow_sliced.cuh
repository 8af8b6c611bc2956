// XORWOW in 32 streams that share a seed and a position, bit-sliced in one thread.
//
// Plane b of a word has bit b of each stream, so shifts cost nothing. With L the shift left and R
// the shift right, the next word is
//   (1 + L^4) newest + (1 + L)(1 + R^2) oldest,
// and since (1 + L^4) = (1 + L)^4, that is (1 + L)^3 u with u = (1 + L) newest + R^2 oldest, apart
// from the oldest word's two low bits. Dividing by (1 + L) is a running XOR, so a plane takes two
// three-input operations.
//
// The streams share the Weyl term, so the scans put it into what they compare the planes with.
#pragma once

#include "gpu/tuned/bit_slices.cuh"
#include "rng/xorwow.hpp"

namespace rngcount::gpu {

class SlicedXorwow {
 public:
  static constexpr int steps = 5;  // of one `advance`, after which the state is those five words

  RNGCOUNT_DEVICE explicit SlicedXorwow(const Xorwow* states) {
#pragma unroll
    for (int k = 0; k < steps; ++k) {
#pragma unroll
      for (int stream = 0; stream < 32; ++stream) words[k][stream] = states[stream].v[k];
      transpose(words[k]);
    }
  }

  RNGCOUNT_DEVICE void advance() {
#pragma unroll
    for (int k = 0; k < steps; ++k) replace(words[k], words[(k + 4) % steps]);
  }

  Planes words[steps];

 private:
  RNGCOUNT_DEVICE static void replace(Planes& oldest, const Planes& newest) {
    const u32 low[2] = {oldest[0], oldest[1]};  // these stand in for the bits of u below 0
    Planes u;
#pragma unroll
    for (int b = 0; b < 32; ++b) {
      u[b] = logic<xor_of_three>(newest[b], b > 0 ? newest[b - 1] : 0, b < 30 ? oldest[b + 2] : 0);
      oldest[b] =
          logic<xor_of_three>(b > 0 ? oldest[b - 1] : 0, u[b], b < 4 ? low[b % 2] : u[b - 4]);
    }
  }
};

// Spreads the bits of a number over planes, through a table in shared memory, since the logic unit
// has no time for it. Every thread of a block must construct it.
class BitMasks {
 public:
  RNGCOUNT_DEVICE BitMasks() {
    __shared__ uint4 of_byte[256][2];
    for (u32 k = threadIdx.x; k < 512; k += blockDim.x) {
      const u32 bits = k / 2 >> k % 2 * 4;
      of_byte[k / 2][k % 2] = {-(bits & 1), -(bits >> 1 & 1), -(bits >> 2 & 1), -(bits >> 3 & 1)};
    }
    __syncthreads();
    table_ = opaque(shared_address(of_byte) + threadIdx.y);  // which adds 0
  }

  struct Four {
    u32 mask[4];
  };

  // Bits `first` to `first` + 3. A dot product picks their byte and scales it.
  RNGCOUNT_DEVICE Four of(u32 number, int first) const {
    const uint4 masks =
        *at_shared<uint4>(__dp4a(number, 32U << first / 8 * 8, table_) + first / 4 % 2 * 16);
    return {{masks.x, masks.y, masks.z, masks.w}};
  }

 private:
  u32 table_;
};

}  // namespace rngcount::gpu
