// The words of a counter-based generator that has a single stream.
#pragma once

#include "rng/traits.hpp"

namespace rngcount {

struct WordPair {
  u32 first, second;
};

// A 64-bit number, in the form that vector lanes and GPU registers hold it.
struct Halves {
  u32 high, low;
};
RNGCOUNT_SHARED constexpr Halves halves(u64 number) {
  return {high_half(number), low_half(number)};
}

// `Blocks` has the generator's `traits`, the number of `words` that a counter yields, which is 1 or
// 2, and the function `block(key, size, counter)`. The key is the seed. There are no subsequences,
// so the low half of that number is free to carry `size`, on which the words of some blocks depend.
template <class B>
struct CountedWords {
  using Blocks = B;
  static constexpr GeneratorTraits traits = Blocks::traits;

  RNGCOUNT_SHARED static constexpr CountedWords start(u64 seed, u64 subsequence, u64 offset) {
    return {seed, offset, low_half(subsequence)};
  }

  RNGCOUNT_SHARED constexpr u32 next() {
    const WordPair block = Blocks::block(halves(seed), size, halves(position / Blocks::words));
    return position++ % Blocks::words == 0 ? block.first : block.second;
  }

  u64 seed, position;
  u32 size;
};

}  // namespace rngcount
