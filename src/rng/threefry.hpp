// Threefry2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011), and the four ways in which JAX
// takes words from it.
#pragma once

#include "rng/counted_words.hpp"

namespace rngcount {

// How a round adds and rotates. A tuned kernel gives the same results with other instructions.
struct PlainThreefrySteps {
  RNGCOUNT_SHARED constexpr u32 add(u32 a, u32 b) const { return a + b; }

  template <int By>
  RNGCOUNT_SHARED constexpr u32 rotated(u32 x) const {
    return x << By | x >> (32 - By);
  }
};

// The two words that are added before round 4 * Number. The last pair follows the last round.
template <int Number>
RNGCOUNT_SHARED constexpr WordPair threefry_keys(Halves key) {
  const u32 schedule[] = {key.high, key.low, key.high ^ key.low ^ 0x1BD11BDA};
  return {schedule[Number % 3], schedule[(Number + 1) % 3] + Number};
}

RNGCOUNT_SHARED constexpr int threefry_rotation(int round) {
  const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  return rotations[round % 8];
}

// The rounds from `First` up to `End`, with the keys that come between them.
template <int First, int End, class Steps>
RNGCOUNT_SHARED constexpr WordPair threefry_rounds(Halves key, WordPair x, const Steps& steps) {
  x.first = steps.add(x.first, x.second);
  x.second = steps.template rotated<threefry_rotation(First)>(x.second) ^ x.first;
  if constexpr (First + 1 == End) {
    return x;
  } else {
    if constexpr (First % 4 == 3) {
      const WordPair keys = threefry_keys<First / 4 + 1>(key);
      x = {steps.add(x.first, keys.first), steps.add(x.second, keys.second)};
    }
    return threefry_rounds<First + 1, End>(key, x, steps);
  }
}

template <class Steps>
RNGCOUNT_SHARED constexpr WordPair threefry(Halves key, WordPair counter, const Steps& steps) {
  const WordPair first = threefry_keys<0>(key), last = threefry_keys<5>(key);
  const WordPair x = threefry_rounds<0, 20>(
      key, {counter.first + first.first, counter.second + first.second}, steps);
  return {steps.add(x.first, last.first), steps.add(x.second, last.second)};
}

// Both outputs of each counter, whose high half comes first.
struct ThreefryBlocks {
  static constexpr GeneratorTraits traits = plain_traits("threefry", 65);
  static constexpr u32 words = 2;

  template <class Steps = PlainThreefrySteps>
  RNGCOUNT_SHARED static constexpr WordPair block(Halves key, u32 /*size*/, Halves counter,
                                                  const Steps& steps = {}) {
    return threefry(key, {counter.high, counter.low}, steps);
  }
};

// The XOR of those two outputs.
struct ThreefryXorBlocks {
  static constexpr GeneratorTraits traits = plain_traits("threefry-xor", 64, "threefry");
  static constexpr u32 words = 1;

  template <class Steps = PlainThreefrySteps>
  RNGCOUNT_SHARED static constexpr WordPair block(Halves key, u32 size, Halves counter,
                                                  const Steps& steps = {}) {
    const WordPair both = ThreefryBlocks::block(key, size, counter, steps);
    return {both.first ^ both.second, 0};
  }
};

// The `size` words of an array, in which the numbers j and j + ceil(size / 2) are one counter and
// give the words at those two places. If the size is odd, 0 stands in for the number past the end.
struct ThreefryFoldedBlocks {
  static constexpr GeneratorTraits traits = plain_traits("threefry-folded", 32, "threefry");
  static constexpr u32 words = 1;

  template <class Steps = PlainThreefrySteps>
  RNGCOUNT_SHARED static constexpr WordPair block(Halves key, u32 size, Halves counter,
                                                  const Steps& steps = {}) {
    const u32 half = size - size / 2;
    const bool is_early = counter.low < half;
    const u32 early = is_early ? counter.low : counter.low - half, late = early + half;
    const WordPair both = threefry(key, {early, late == size ? 0 : late}, steps);
    return {is_early ? both.first : both.second, 0};
  }
};

// Words j and `size` + j of such an array of twice the size, which come from one counter.
struct ThreefryFoldedPairBlocks {
  static constexpr GeneratorTraits traits = plain_traits("threefry-folded-pairs", 33, "threefry");
  static constexpr u32 words = 2;

  template <class Steps = PlainThreefrySteps>
  RNGCOUNT_SHARED static constexpr WordPair block(Halves key, u32 size, Halves counter,
                                                  const Steps& steps = {}) {
    return threefry(key, {counter.low, counter.low + size}, steps);
  }
};

using Threefry = CountedWords<ThreefryBlocks>;
using ThreefryXor = CountedWords<ThreefryXorBlocks>;
using ThreefryFolded = CountedWords<ThreefryFoldedBlocks>;
using ThreefryFoldedPairs = CountedWords<ThreefryFoldedPairBlocks>;

}  // namespace rngcount
