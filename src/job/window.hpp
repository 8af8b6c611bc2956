// A run of raw words that may wrap from the greatest to 0, so one window can cover both ends.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

constexpr u64 all_words = u64{1} << 32;

struct Window {
  u32 last = 0;
  u32 span = 0;  // the number of words, less one

  RNGCOUNT_SHARED constexpr u32 first() const { return last - span; }
  RNGCOUNT_SHARED constexpr bool contains(u32 word) const { return last - word <= span; }

  // Adding the bias moves the window to the top, where one running maximum watches many words:
  // a word is inside just when word + bias() >= threshold().
  RNGCOUNT_SHARED constexpr u32 bias() const { return ~last; }
  RNGCOUNT_SHARED constexpr u32 threshold() const { return ~span; }
};

}  // namespace rngcount
