// The scans of bit-sliced XORWOW streams, for rare words and for thresholds.
#pragma once

#include "gpu/kernels/filter.cuh"
#include "gpu/tuned/xorwow_sliced.cuh"

namespace rngcount::gpu {

// Those of the streams in `match` whose word agrees with `target` in the bits from `Low` up to
// `End`.
template <int Low, int End>
RNGCOUNT_DEVICE u32 matching(u32 match, const Planes& word, u32 target, const BitMasks& masks) {
#pragma unroll
  for (int b = Low; b < End; b += 4) {
    const BitMasks::Four four = masks.of(target, b);
#pragma unroll
    for (int k = 0; k < 4; ++k) match = logic<a_where_b_equals_c>(match, word[b + k], four.mask[k]);
  }
  return match;
}

// The Weyl term is subtracted from each window. A window has at most 2^16 words, so it then has one
// value of the top 16 bits, or straddles two. The few words with those bits are put together.
template <bool OneWindow>
__global__ void __launch_bounds__(128, 1)
    xorwow_filter(const __grid_constant__ FilterArguments args) {
  constexpr int steps = SlicedXorwow::steps;
  const BitMasks masks;
  const Lanes& lanes = args.lanes;
  const u32 lane = thread_id() * 32;
  if (lane >= lanes.count) return;
  const Xorwow* const states = static_cast<const Xorwow*>(lanes.starts) + lane;
  SlicedXorwow streams(states);

  // A window's last word, less the Weyl term of the k-th word of this pass.
  const Window first = args.windows[0];
  u32 first_target = first.last - states[0].weyl - Xorwow::weyl_step;
  const auto target = [&](u32 w, int k) {
    return (OneWindow ? 0 : args.windows[w].last - first.last) + first_target -
           k * Xorwow::weyl_step;
  };
  const u32 windows = OneWindow ? 1 : args.window_count;
  const u32 first_reach = opaque(first.span << 16);
#pragma unroll 1
  for (u32 step = 0; step < lanes.segment_steps; step += steps) {
    streams.advance();
    u32 match[steps] = {};
    bool straddle = false;
#pragma unroll 1
    for (u32 w = 0; w < windows; ++w) {
      u32 lowest = ~0U;
#pragma unroll
      for (int k = 0; k < steps; ++k) {
        match[k] |= matching<16, 32>(all_lanes, streams.words[k], target(w, k), masks);
        lowest = min(lowest, target(w, k) << 16);
      }
      straddle |= lowest < (OneWindow ? first_reach : args.windows[w].span << 16);
    }
    if ((match[0] | match[1] | match[2] | match[3] | match[4]) != 0 || straddle) {
#pragma unroll
      for (int k = 0; k < steps; ++k) {
        if (match[k] == 0 && !straddle) continue;
        // A narrow window most often fixes four more bits, which spares most of the gathers.
        if (OneWindow && (target(0, k) & 0xFFF) >= first.span)
          match[k] = matching<12, 16>(match[k], streams.words[k], target(0, k), masks);
#pragma unroll 1
        for (u32 w = 0; straddle && w < windows; ++w) {
          if ((target(w, k) & 0xFFFF) >= args.windows[w].span) continue;
          match[k] |= matching<16, 32>(all_lanes, streams.words[k], target(w, k) - 0x10000, masks);
        }
        for (; match[k] != 0; match[k] &= match[k] - 1) {
          const int stream = __ffs(static_cast<int>(match[k])) - 1;
          const u32 word = gather(streams.words[k], stream) + first.last - target(0, k);
          if (OneWindow && !first.contains(word)) continue;
          offer(args, {lanes.stream(lane) + stream, lanes.begin(lane) + step + k}, word);
        }
      }
    }
    __syncwarp();
    first_target -= steps * Xorwow::weyl_step;
  }
}

// The streams in which adding the number to the word carries.
RNGCOUNT_DEVICE u32 carries(const Planes& word, u32 number, const BitMasks& masks) {
  constexpr int majority = (table_a & table_b) | (table_c & (table_a | table_b));
  u32 carry = 0;
#pragma unroll
  for (int b = 0; b < 32; b += 4) {
    const BitMasks::Four four = masks.of(number, b);
#pragma unroll
    for (int k = 0; k < 4; ++k) carry = logic<majority>(carry, word[b + k], four.mask[k]);
  }
  return carry;
}

// Counts, for each of up to `Edges` edges, the words that reach it. The output x + weyl does so if
// adding 2^32 - edge to it carries. A sum of three has as many carries in any order, so that one
// follows from the other three, in none of which x is added to more than a shared number.
template <int Edges>
__global__ void __launch_bounds__(128)
    xorwow_thresholds(const __grid_constant__ BinArguments args) {
  const BitMasks masks;
  const Lanes& lanes = args.lanes;
  const u32 lane = thread_id() * 32;
  u32 at_least[Edges] = {};
  if (lane < lanes.count) {
    const Xorwow* const states = static_cast<const Xorwow*>(lanes.starts) + lane;
    SlicedXorwow streams(states);
    u32 weyl = states[0].weyl;
    u32 shortfall[Edges];
#pragma unroll
    for (u32 e = 0; e < Edges; ++e) shortfall[e] = e < args.edge_count ? -args.edges[e] : 0;
    const u64 own_streams = lanes.tile.stream_end - lanes.stream(lane);
    const u32 in_tile = own_streams < 32 ? (1U << own_streams) - 1 : all_lanes;
#pragma unroll 1
    for (auto left = static_cast<int>(lanes.steps(lane)); left > 0; left -= SlicedXorwow::steps) {
      streams.advance();
#pragma unroll
      for (int k = 0; k < SlicedXorwow::steps; ++k) {
        weyl += Xorwow::weyl_step;
        const u32 wraps = carries(streams.words[k], weyl, masks);
#pragma unroll
        for (int e = 0; e < Edges; ++e) {
          const u32 shift = weyl + shortfall[e];
          const u32 reach = carries(streams.words[k], shift, masks) ^ wraps;
          if (k < left) at_least[e] += __popc((shift < weyl ? ~reach : reach) & in_tile);
        }
      }
    }
  }
#pragma unroll
  for (int e = 0; e < Edges; ++e) add_warp_counts(args.counts + e, at_least[e]);
}

}  // namespace rngcount::gpu
