// The scan for words at either end of their range, where a word is the XOR of Threefry's outputs.
//
// The word is below 2^s only if the outputs a and b agree above bit s, and then a - b is within 2^s
// of 0. Likewise its complement is that small only if a + b + 1 is. So the test needs no XOR, and
// the last keys become one constant.
//
// The test ignores the top 6 bits, and so needs neither of the last two rotations. All is scaled by
// 64, which undoes the rotation right by 6, but for the low 6 bits. A shift by 6 then differs from
// the rotation left by 6 only in the next 6 bits. Together these move the sum by less than 66.
//
// A run of 16 blocks starts where the keyed counter is a multiple of 16. Its blocks then differ
// only in the low four bits of that, and share the first rotation.
#pragma once

#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/threefry_rounds.cuh"

namespace rngcount::gpu {

// Measures how far each word of a run is from the top or the bottom.
class ThreefryEndGauge {
 public:
  static constexpr u32 run = 16;

  RNGCOUNT_DEVICE ThreefryEndGauge(Halves key, bool is_top, u32 reach)
      : limit(2 * (reach + slack) << 6),
        key_{opaque(key.high), opaque(key.low)},
        sign_(is_top ? 1 : ~0U) {
    const WordPair last = threefry_keys<5>(key);
    bias_ = opaque((last.first + sign_ * last.second + (is_top ? 1 : 0) + reach + slack) << 6);
  }

  // `keyed` is the counter of the run's first block, with its first keys added.
  RNGCOUNT_DEVICE void measure(WordPair keyed, u32 (&values)[run]) const {
    static_assert(threefry_rotation(0) == 13 && threefry_rotation(18) == 32 - 6 &&
                  threefry_rotation(19) == 6);
    const BalancedThreefrySteps steps = balanced_steps();
    const u32 sixty_four = gridDim.y << 6;  // as a literal, it would give the logic unit a shift
    const u32 sum = steps.add(keyed.first, keyed.second), turned = steps.rotated<13>(keyed.second);
#pragma unroll
    for (u32 k = 0; k < run; ++k) {
      const u32 first = k == 0 ? sum : steps.multiply_add(one_, k, sum);
      const WordPair x = threefry_rounds<1, 18>(key_, {first, turned ^ k << 13 ^ first}, steps);
      const u32 scaled = steps.multiply_add(steps.add(x.first, x.second), sixty_four, 0);
      const u32 mixed = x.second ^ scaled;
      const u32 a = steps.add(scaled, mixed);
      const u32 b = steps.multiply_add(mixed, sixty_four, 0) ^ a;
      values[k] = steps.multiply_add(b, sign_, steps.add(a, bias_));
    }
  }

  const u32 limit;  // the value of a word within `reach` of the end is at most this

 private:
  static constexpr u32 slack = 66;

  Halves key_;
  u32 sign_, bias_;
  u32 one_ = opaque(threadIdx.y + 1);  // in a register, to be multiplied by a literal
};

// The threads of a warp branch together, which spares the loop the instructions that would rejoin
// them. So runs overhang a lane, and threads past the last lane repeat it, to no effect.
RNGCOUNT_DEVICE void scan_end(const FilterArguments& args, bool is_top, u32 reach) {
  constexpr u32 run = ThreefryEndGauge::run, batch = 64 * run;
  const Lanes& lanes = args.lanes;
  const u32 lane = min(thread_id(), lanes.count - 1);
  const CountedCursor<ThreefryXor> cursor{lanes.streams.seed_of(lanes.stream(lane)),
                                          lanes.streams.offset, 0};
  const ThreefryEndGauge gauge(halves(cursor.seed), is_top, reach);
  const WordPair keys = threefry_keys<0>(halves(cursor.seed));
  const u32 lead = (low_half(cursor.offset + lanes.begin(lane)) + keys.second) % run;
  const auto check = [&](u32 step) {
    const u64 turn = lanes.begin(lane) + step;
    if (lane == thread_id() && step < lanes.steps(lane))
      offer(args, {lanes.stream(lane), turn}, cursor.word(turn));
  };

  const u32 steps = lanes.segment_steps + run;
#pragma unroll 1
  for (u32 first = 0; first < steps; first += batch) {
    // Where the counter carries into its high half, every word of the batch is checked.
    const Halves counter = halves(cursor.offset + lanes.begin(lane) - lead + first);
    const u32 limit = opaque(counter.low > 0 - batch ? ~0U : gauge.limit);
    WordPair keyed{opaque(counter.high + keys.first), counter.low + keys.second};
    const u32 start = keyed.second, stop = opaque(start + min(batch, steps - first));
#pragma unroll 1
    for (; __any_sync(all_lanes, keyed.second != stop); keyed.second += run) {
      u32 values[run], least = ~0U, passed = 0;
      gauge.measure(keyed, values);
#pragma unroll
      for (u32 k = 0; k < run; k += 2) least = __vimin3_u32(least, values[k], values[k + 1]);
      if (!__any_sync(all_lanes, least <= limit)) continue;
#pragma unroll
      for (u32 k = 0; k < run; ++k) passed |= u32{values[k] <= limit} << k;
      for (; passed != 0; passed &= passed - 1)
        check(first + keyed.second - start - lead + __ffs(static_cast<int>(passed)) - 1);
      __syncwarp();
    }
  }
}

// The filter for one window. `Source` serves one that is not near an end.
template <class Source>
__global__ void __launch_bounds__(128, 10)
    threefry_filter(const __grid_constant__ FilterArguments args) {
  const Window window = args.windows[0];
  const bool is_top = window.first() >> 31 != 0;
  const u32 farthest = is_top ? ~window.first() : window.last;
  if (window.first() <= window.last && farthest < 1 << 15) {
    scan_end(args, is_top, 1U << (32 - __clz(static_cast<int>(farthest))));
  } else {
    RareWords<1> visitor{args};
    walk<Source>(args.lanes, visitor);
  }
}

}  // namespace rngcount::gpu
