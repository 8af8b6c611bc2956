// The scan for rare high words of xoroshiro128+.
//
// A thread holds 32 streams bit-sliced, so rotations and shifts cost nothing. It keeps a = s0 and
// t = s0 ^ s1, and a step then takes two operations for each of the 64 planes.
//
// The output a + s1 is never formed. If its bit b is k, the carry into that bit must be t ^ k, and
// the carry out of it is then ~k where t is set and a elsewhere. So the top bits of the output can
// equal a target only if each carry out is the carry that the next bit needs. That test leaves the
// lowest carry open, and passes one sample in 2^17. Those few are put together and added.
#pragma once

#include "gpu/kernels/filter.cuh"
#include "gpu/tuned/bit_slices.cuh"
#include "rng/xoroshiro128p.hpp"

namespace rngcount::gpu {

// One 64-bit number of 32 streams. Bit numbers wrap round, as in a rotation.
struct WidePlanes {
  Planes half[2];

  RNGCOUNT_DEVICE u32& operator[](int bit) { return half[(bit & 63) / 32][bit & 31]; }
  RNGCOUNT_DEVICE u32 operator[](int bit) const { return half[(bit & 63) / 32][bit & 31]; }
  RNGCOUNT_DEVICE u64 of(int stream) const {
    return u64{gather(half[1], stream)} << 32 | gather(half[0], stream);
  }
};

struct SlicedXoroshiro {
  // A window has at most 2^14 words, so it has one value of this many top bits, or straddles two.
  static constexpr int tested_bits = 18;
  static constexpr u32 steps = 2;  // in one pass of a thread's loop

  WidePlanes a, t;

  RNGCOUNT_DEVICE explicit SlicedXoroshiro(const XoroshiroHigh* starts) {
#pragma unroll
    for (int stream = 0; stream < 32; ++stream) {
      const XoroshiroState state = starts[stream].state;
      a[stream] = low_half(state.s0);
      a[32 + stream] = high_half(state.s0);
      t[stream] = low_half(state.s0 ^ state.s1);
      t[32 + stream] = high_half(state.s0 ^ state.s1);
    }
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      transpose(a.half[k]);
      transpose(t.half[k]);
    }
  }

  RNGCOUNT_DEVICE void advance() {
    constexpr int shift = XoroshiroState::shift;
    const WidePlanes old_a = a, old_t = t;
#pragma unroll
    for (int b = 0; b < 64; ++b) {
      a[b] = logic<xor_of_three>(old_a[b - XoroshiroState::rotation0], old_t[b],
                                 b >= shift ? old_t[b - shift] : 0);
      t[b] = logic<xor_of_three>(a[b], old_t[b - XoroshiroState::rotation1], 0);
    }
  }

  // The tested bits of a word, each spread over a plane.
  struct Target {
    u32 planes[tested_bits];

    RNGCOUNT_DEVICE explicit Target(u32 word) {
#pragma unroll
      for (int k = 0; k < tested_bits; ++k) planes[k] = 0 - (word >> (32 - tested_bits + k) & 1);
    }
  };

  // The streams whose output may have these top bits.
  RNGCOUNT_DEVICE u32 matching(const Target& target) const {
    const auto wanted = [&](int b) { return target.planes[b - (64 - tested_bits)]; };
    u32 misses = 0;
#pragma unroll
    for (int b = 64 - tested_bits; b < 63; ++b) {
      const u32 carry = (t[b] & ~wanted(b)) | (~t[b] & a[b]);
      misses |= carry ^ t[b + 1] ^ wanted(b + 1);
    }
    return ~misses;
  }

  RNGCOUNT_DEVICE u32 word(int stream) const {
    const u64 s0 = a.of(stream);
    return high_half(s0 + (s0 ^ t.of(stream)));
  }
};

// `Top` is set for one window that ends at the greatest word.
template <bool Top>
__global__ void __launch_bounds__(128)
    xoroshiro_filter(const __grid_constant__ FilterArguments args) {
  const Lanes& lanes = args.lanes;
  const u32 lane = thread_id() * 32;
  if (lane >= lanes.count) return;
  SlicedXoroshiro streams(static_cast<const XoroshiroHigh*>(lanes.starts) + lane);

  // The targets are the last and the first word of each window. Nearly always the first will do.
  const Window window = args.windows[0];
  const bool straddles = (window.first() ^ window.last) >> (32 - SlicedXoroshiro::tested_bits) != 0;
  const u32 targets = Top || (args.window_count == 1 && !straddles) ? 1 : 2 * args.window_count;
  using Target = SlicedXoroshiro::Target;
  Target first_target(Top ? ~0U : window.last);
  if constexpr (!Top) {
#pragma unroll
    for (u32& plane : first_target.planes) plane = opaque(plane);
  }
#pragma unroll 1
  for (u32 step = 0; step < lanes.segment_steps; step += SlicedXoroshiro::steps) {
#pragma unroll
    for (u32 k = 0; k < SlicedXoroshiro::steps; ++k) {
      u32 match = streams.matching(first_target);
#pragma unroll 1
      for (u32 target = 1; target < targets; ++target) {
        const Window other = args.windows[target / 2];
        match |= streams.matching(Target(target % 2 == 0 ? other.last : other.first()));
      }
      for (; match != 0; match &= match - 1) {
        const int stream = __ffs(static_cast<int>(match)) - 1;
        offer(args, {lanes.stream(lane) + stream, lanes.begin(lane) + step + k},
              streams.word(stream));
      }
      __syncwarp();
      streams.advance();
    }
  }
}

}  // namespace rngcount::gpu
