// How PyTorch cuts a large tensor into launches. It halves the tensor, with the smaller half first,
// and then each half, until every part fits.
//
// After k halvings every part has size >> k elements or one more, so the sum of any measure of the
// parts, such as their turns, follows from its value for those two sizes.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

// The defaults describe a tensor that is one launch.
struct Halving {
  struct Part {
    u64 first, size;  // in elements
    u64 start;        // the measure of all that comes before it
  };

  u64 levels = 0;      // halvings after which the smaller parts fit
  bool again = false;  // the larger parts are then one element too large, and are halved once more

  // The measure of what precedes the first part, of a smaller part, of a larger one, and of the
  // first half of a larger one.
  u64 before = 0, small = 0, large = 0, half = 0;

  // The cuts of a tensor into parts of at most `most` elements, with no measure yet.
  static constexpr Halving until(u64 size, u64 most) {
    Halving cuts;
    while (size >> cuts.levels > most) ++cuts.levels;
    cuts.again = size >> cuts.levels == most && size != most << cuts.levels;
    return cuts;
  }

  // The same cuts under another measure, which is a function of a launch's size.
  template <class Measure>
  constexpr Halving measured(u64 size, const Measure& measure) const {
    const u64 larger = (size >> levels) + 1;
    const u64 first = measure(larger / 2);
    return {levels,
            again,
            0,
            measure(larger - 1),
            again ? first + measure(larger - larger / 2) : measure(larger),
            first};
  }

  // The measure of the whole tensor.
  RNGCOUNT_SHARED constexpr u64 total(u64 size) const {
    return before + sum(size, size >> levels, levels);
  }

  // The part that holds an element, and the part in which the measure reaches `at`.
  RNGCOUNT_SHARED constexpr Part part_of(u64 size, u64 element) const {
    return descend<false>(size, element);
  }
  RNGCOUNT_SHARED constexpr Part part_at(u64 size, u64 at) const { return descend<true>(size, at); }

  // The measure of so many elements, which `level` more halvings cut into parts of `least` or more.
  RNGCOUNT_SHARED constexpr u64 sum(u64 elements, u64 least, u64 level) const {
    return (small << level) + (elements - (least << level)) * (large - small);
  }

  template <bool ByMeasure>
  RNGCOUNT_SHARED constexpr Part descend(u64 size, u64 wanted) const {
    const u64 least = size >> levels;
    Part part{0, size, before};
    for (u64 level = levels; level != 0; --level)
      part = half_with<ByMeasure>(part, sum(part.size / 2, least, level - 1), wanted);
    return again && part.size > least ? half_with<ByMeasure>(part, half, wanted) : part;
  }

  template <bool ByMeasure>
  RNGCOUNT_SHARED static constexpr Part half_with(Part part, u64 first_measure, u64 wanted) {
    const u64 size = part.size / 2;
    const Part second{part.first + size, part.size - size, part.start + first_measure};
    return wanted >= (ByMeasure ? second.start : second.first) ? second
                                                               : Part{part.first, size, part.start};
  }

  bool operator==(const Halving&) const = default;
};

}  // namespace rngcount
