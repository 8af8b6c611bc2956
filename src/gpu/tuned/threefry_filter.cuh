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
// A run starts where the keyed counter is a multiple of 16. The blocks of a run then differ only in
// its low four bits, and share the first rotation.
#pragma once

#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/threefry_rounds.cuh"

namespace rngcount::gpu {

class ThreefryEndSource {
 public:
  static constexpr int words = 1, run = 16, group_steps = 4 * run;

  RNGCOUNT_DEVICE ThreefryEndSource(const Lanes& lanes, u32 lane)
      : cursor{lanes.streams.seed_of(lanes.stream(lane)), lanes.streams.offset, 0},
        key{opaque(high_half(cursor.seed)), opaque(low_half(cursor.seed))} {}

  RNGCOUNT_DEVICE u32 groups_ahead(u64 step, u32 wanted) {
    const Halves counter = halves(cursor.offset + step);
    const WordPair keys = threefry_keys<0>(key);
    keyed_ = {counter.high + keys.first, counter.low + keys.second};
    return keyed_.second % run == 0 ? min(wanted, ~counter.low / group_steps) : 0;
  }

  RNGCOUNT_DEVICE void step(u64 step, u32* raw) const { *raw = cursor.word(step); }

  // Calls `take(k)` for each k-th step of the next group whose a + sign * b + bias, times 64, is at
  // most `limit`, where a and b lack their last keys.
  template <class Take>
  RNGCOUNT_DEVICE void sift(u32 sign, u32 bias, u32 limit, const Take& take) {
    constexpr int first_rotation = threefry_rotation(0);
    static_assert(threefry_rotation(18) == 32 - 6 && threefry_rotation(19) == 6);
    const BalancedThreefrySteps steps = balanced_steps();
    const u32 one = opaque(steps.one);  // in a register, to be multiplied by a literal
    const u32 threads = __activemask();
    const u32 end = keyed_.second + group_steps;
#pragma unroll 1
    do {
      const u32 sum = steps.add(keyed_.first, keyed_.second);
      const u32 turned = steps.rotated<first_rotation>(keyed_.second);
      u32 values[run];
#pragma unroll
      for (u32 k = 0; k < run; ++k) {
        const u32 first = k == 0 ? sum : steps.multiply_add(one, k, sum);
        const WordPair x =
            threefry_rounds<1, 18>(key, {first, turned ^ k << first_rotation ^ first}, steps);
        const u32 scaled = steps.multiply_add(steps.add(x.first, x.second), steps.one << 6, 0);
        const u32 mixed = x.second ^ scaled;
        const u32 a = steps.add(scaled, mixed);
        const u32 b = steps.multiply_add(mixed, steps.one << 6, 0) ^ a;
        values[k] = steps.multiply_add(b, sign, steps.add(a, bias));
      }
      u32 least = ~0U;
#pragma unroll
      for (int k = 0; k < run; k += 2) least = __vimin3_u32(least, values[k], values[k + 1]);
      if (least <= limit) {
        u32 passed = 0;
#pragma unroll
        for (int k = 0; k < run; ++k) passed |= u32{values[k] <= limit} << k;
        for (; passed != 0; passed &= passed - 1)
          take(keyed_.second - end + group_steps + __ffs(static_cast<int>(passed)) - 1);
      }
      __syncwarp(threads);
      keyed_.second = steps.multiply_add(one, run, keyed_.second);
    } while (keyed_.second != end);
  }

  const CountedCursor<ThreefryXor> cursor;
  const Halves key;

 private:
  WordPair keyed_{};
};

// A visitor that makes plainly the few words that may be within `reach` of the end.
struct ThreefryEndWatch {
  static constexpr int turns = 1;
  static constexpr bool takes_groups = true;
  const FilterArguments& args;
  bool is_top;
  u32 reach;

  RNGCOUNT_DEVICE void group(ThreefryEndSource& source, Place at) {
    const WordPair keys = threefry_keys<5>(source.key);
    const u32 sign = is_top ? 1 : ~0U;
    const u32 bias = (keys.first + sign * keys.second + (is_top ? 1 : 0) + reach) << 6;
    source.sift(sign, bias, 2 * reach << 6, [&](u32 k) {
      offer(args, {at.stream, at.turn + k}, source.cursor.word(at.turn + k));
    });
  }
  RNGCOUNT_DEVICE void single_step(const u32* raw, Place at) { offer(args, at, *raw); }
  RNGCOUNT_DEVICE void flush() {}
};

// The filter for one window. `Source` serves one that is not near an end.
template <class Source>
__global__ void __launch_bounds__(128, 10)
    threefry_filter(const __grid_constant__ FilterArguments args) {
  const Window window = args.windows[0];
  const bool is_top = window.first() >> 31 != 0;
  const u32 farthest = is_top ? ~window.first() : window.last;
  if (window.first() <= window.last && farthest < 1 << 15) {
    ThreefryEndWatch visitor{args, is_top, (1U << (32 - __clz(static_cast<int>(farthest)))) + 66};
    walk<ThreefryEndSource>(args.lanes, visitor);
  } else {
    RareWords<1> visitor{args};
    walk<Source>(args.lanes, visitor);
  }
}

}  // namespace rngcount::gpu
