// The scan for rare XORWOW words, in streams that share a seed.
//
// A thread holds 32 streams bit-sliced: plane b of a word has bit b of each stream. Shifts then
// cost nothing. With L the shift left and R the shift right, the next word is
//   (1 + L^4) newest + (1 + L)(1 + R^2) oldest,
// and since (1 + L^4) = (1 + L)^4, that is (1 + L)^3 u with u = (1 + L) newest + R^2 oldest, apart
// from the oldest word's two low bits. Dividing by (1 + L) is a running XOR, so a plane takes two
// three-input operations.
//
// Streams at one position share the Weyl term, so it is subtracted from the window instead of
// added to the words. Only the top 16 planes are compared; the few survivors are put together.
#pragma once

#include "gpu/kernels/filter.cuh"
#include "gpu/tuned/bit_slices.cuh"
#include "rng/xorwow.hpp"

namespace rngcount::gpu {

// Replaces the oldest word with the next.
RNGCOUNT_DEVICE void advance(Planes& oldest, const Planes& newest) {
  const u32 low[3] = {oldest[0], oldest[0] ^ oldest[1], oldest[1]};
  Planes u;
  u32 running = 0;
#pragma unroll
  for (int b = 0; b < 32; ++b) {
    u[b] = logic<xor_of_three>(newest[b], b > 0 ? newest[b - 1] : 0, b < 30 ? oldest[b + 2] : 0);
    running = b == 0 ? u[0] : logic<xor_of_three>(running, u[b], b >= 4 ? u[b - 4] : 0);
    oldest[b] = b < 3 ? running ^ low[b] : running;
  }
}

// For each byte, its eight bits as masks.
struct ByteMasks {
  uint4 half[256][2];
};

// The streams whose word has the same top 16 bits as `target`. `table` is the shared-memory
// address of the ByteMasks; a dot product picks the byte and scales it, off the busy logic unit.
RNGCOUNT_DEVICE u32 matching(const Planes& word, u32 target, u32 table) {
  u32 match = all_lanes;
#pragma unroll
  for (int b = 16; b < 32; b += 4) {
    const u32 address = __dp4a(target, 32U << b / 8 * 8, table) + b / 4 % 2 * 16;
    const uint4 mask = *at_shared<uint4>(address);
    match = logic<a_where_b_equals_c>(match, word[b], mask.x);
    match = logic<a_where_b_equals_c>(match, word[b + 1], mask.y);
    match = logic<a_where_b_equals_c>(match, word[b + 2], mask.z);
    match = logic<a_where_b_equals_c>(match, word[b + 3], mask.w);
  }
  return match;
}

// A window has at most 2^16 words, so it has one value of the top 16 bits, or straddles two. After
// five steps the state is the last five words, so one branch serves them all.
template <bool OneWindow>
__global__ void __launch_bounds__(128) xorwow_filter(const __grid_constant__ FilterArguments args) {
  __shared__ ByteMasks masks;
  for (u32 k = threadIdx.x; k < 512; k += blockDim.x) {
    const u32 bits = k / 2 >> k % 2 * 4;
    masks.half[k / 2][k % 2] = {-(bits & 1), -(bits >> 1 & 1), -(bits >> 2 & 1), -(bits >> 3 & 1)};
  }
  __syncthreads();

  const Lanes& lanes = args.lanes;
  const u32 lane = thread_id() * 32;
  if (lane >= lanes.count) return;
  const Xorwow* const states = static_cast<const Xorwow*>(lanes.starts) + lane;
  Planes ring[5];
#pragma unroll
  for (int k = 0; k < 5; ++k) {
#pragma unroll
    for (int stream = 0; stream < 32; ++stream) ring[k][stream] = states[stream].v[k];
    transpose(ring[k]);
  }

  const u32 table = opaque(shared_address(&masks));
  const u32 windows = OneWindow ? 1 : args.window_count;
  u32 weyl = states[0].weyl;
  // A window's last word, less the Weyl term of the k-th of the next five steps.
  const auto target = [&](u32 w, int k) {
    return args.windows[w].last - weyl - (k + 1) * Xorwow::weyl_step;
  };
  const u32 steps = lanes.steps(lane);
#pragma unroll 1
  for (u32 step = 0; step < steps; step += 5) {
    u32 match[5] = {};
    bool straddle = false;
#pragma unroll
    for (int k = 0; k < 5; ++k) advance(ring[k], ring[(k + 4) % 5]);
#pragma unroll 1
    for (u32 w = 0; w < windows; ++w) {
      u32 lowest = ~0U;
#pragma unroll
      for (int k = 0; k < 5; ++k) {
        match[k] |= matching(ring[k], target(w, k), table);
        lowest = min(lowest, target(w, k) << 16);
      }
      straddle |= lowest < args.windows[w].span << 16;
    }
    run_and_rejoin([&] {
      if ((match[0] | match[1] | match[2] | match[3] | match[4]) == 0 && !straddle) return;
#pragma unroll
      for (int k = 0; k < 5; ++k) {
#pragma unroll 1
        for (u32 w = 0; straddle && w < windows; ++w) {
          if ((target(w, k) & 0xFFFF) >= args.windows[w].span) continue;
          match[k] |= matching(ring[k], target(w, k) - 0x10000, table);
        }
        for (; match[k] != 0; match[k] &= match[k] - 1) {
          const int stream = __ffs(static_cast<int>(match[k])) - 1;
          const u32 word = gather(ring[k], stream) + weyl + (k + 1) * Xorwow::weyl_step;
          if (OneWindow && !args.windows[0].contains(word)) continue;
          offer(args, {lanes.stream(lane) + stream, lanes.begin(lane) + step + k}, word);
        }
      }
    });
    weyl += 5 * Xorwow::weyl_step;
  }
}

}  // namespace rngcount::gpu
