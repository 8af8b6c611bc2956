// The scan for words at either end of their range, where a word is the XOR of Threefry's outputs.
//
// The word is below 2^s only if the outputs a and b agree above bit s, and then a - b is within 2^s
// of 0. Likewise its complement is that small only if a + b + 1 is. So the test needs no XOR, and
// the last keys become one constant. It needs no last rotation either: a shift by 6 differs from
// it only in the low 6 bits, which moves b by less than 64.
//
// A group starts where the keyed counter is a multiple of 16. The blocks of a group then differ
// only in its low four bits, and share the first rotation.
#pragma once

#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/threefry_rounds.cuh"

namespace rngcount::gpu {

class ThreefryEndSource {
 public:
  using Raw = PlainWord;
  static constexpr int words = 1, group_steps = 16;

  RNGCOUNT_DEVICE ThreefryEndSource(const Lanes& lanes, u32 lane)
      : cursor{lanes.streams.seed_of(lanes.stream(lane)), lanes.streams.offset, 0},
        key{opaque(high_half(cursor.seed)), opaque(low_half(cursor.seed))} {}

  RNGCOUNT_DEVICE u32 groups_ahead(u64 step, u32 wanted) {
    const Halves counter = halves(cursor.offset + step);
    const WordPair keys = threefry_keys<0>(key);
    keyed_ = {counter.high + keys.first, counter.low + keys.second};
    return keyed_.second % group_steps == 0 ? min(wanted, ~counter.low / group_steps) : 0;
  }

  RNGCOUNT_DEVICE void step(u64 step, Raw* raw) const { *raw = {cursor.word(step)}; }

  // The least of a + sign * b + bias in the next group, where a and b lack their last keys.
  RNGCOUNT_DEVICE u32 least(u32 sign, u32 bias) {
    constexpr int first_rotation = threefry_rotation(0), last_rotation = threefry_rotation(19);
    const BalancedThreefrySteps steps = balanced_steps();
    const u32 sum = keyed_.first + keyed_.second;
    const u32 turned = steps.rotated<first_rotation>(keyed_.second);
    keyed_.second += group_steps;
    u32 values[group_steps];
#pragma unroll
    for (u32 k = 0; k < group_steps; ++k) {
      const u32 first = steps.add(k, sum);
      const WordPair x =
          threefry_rounds<1, 19>(key, {first, turned ^ k << first_rotation ^ first}, steps);
      const u32 a = steps.add(x.first, x.second);
      const u32 b = steps.multiply_add(x.second, steps.one << last_rotation, 0) ^ a;
      values[k] = steps.multiply_add(b, sign, steps.add(a, bias));
    }
    u32 found = ~0U;
#pragma unroll
    for (int k = 0; k < group_steps; k += 2) found = __vimin3_u32(found, values[k], values[k + 1]);
    return found;
  }

  const CountedCursor<ThreefryXor> cursor;
  const Halves key;

 private:
  WordPair keyed_{};
};

// A visitor that makes a group's words plainly if one of them may be within `reach` of the end.
struct ThreefryEndWatch {
  static constexpr int turns = 1;
  static constexpr bool takes_groups = true;
  const FilterArguments& args;
  bool is_top;
  u32 reach;

  RNGCOUNT_DEVICE void group(ThreefryEndSource& source, Place at) {
    const WordPair keys = threefry_keys<5>(source.key);
    const u32 sign = is_top ? 1 : ~0U;
    const u32 bias = keys.first + sign * keys.second + (is_top ? 1 : 0) + reach;
    const bool alarm = source.least(sign, bias) <= 2 * reach;
    run_and_rejoin([&] {
      if (!alarm) return;
#pragma unroll 1
      for (int k = 0; k < ThreefryEndSource::group_steps; ++k, ++at.turn)
        offer(args, at, source.cursor.word(at.turn));
    });
  }
  RNGCOUNT_DEVICE void single_step(const PlainWord* raw, Place at) {
    offer(args, at, raw->exact());
  }
  RNGCOUNT_DEVICE void flush() {}
};

// The filter for one window. `Source` serves one that is not near an end.
template <class Source>
__global__ void __launch_bounds__(128)
    threefry_filter(const __grid_constant__ FilterArguments args) {
  const Window window = args.windows[0];
  const bool is_top = window.first() >> 31 != 0;
  const u32 farthest = is_top ? ~window.first() : window.last;
  if (window.first() <= window.last && farthest < 1 << 15) {
    ThreefryEndWatch visitor{args, is_top, (1U << (32 - __clz(static_cast<int>(farthest)))) + 64};
    walk<ThreefryEndSource>(args.lanes, visitor);
  } else {
    RareWords<1, PlainWord> visitor{args};
    walk<Source>(args.lanes, visitor);
  }
}

}  // namespace rngcount::gpu
