// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed and counted as in cuRAND.
#pragma once

#include "rng/counted_words.hpp"

struct curandStatePhilox4_32_10;

namespace rngcount {

struct Philox {
  using CurandState = curandStatePhilox4_32_10;
  static constexpr GeneratorTraits traits{
      .name = "philox", .curand_state = "curandStatePhilox4_32_10_t", .spacing_bits = 66};
  static constexpr int rounds = 10;
  static constexpr u32 multiplier0 = 0xD2511F53, multiplier1 = 0xCD9E8D57;

  // A counter, or the four words that it yields.
  struct Block {
    u32 word[4];
  };

  // The two keys of a round, counted from 0.
  RNGCOUNT_SHARED static constexpr u32 key0(u64 seed, int round) {
    return low_half(seed) + static_cast<u32>(round) * 0x9E3779B9;
  }
  RNGCOUNT_SHARED static constexpr u32 key1(u64 seed, int round) {
    return high_half(seed) + static_cast<u32>(round) * 0xBB67AE85;
  }

  // Words 4 * number to 4 * number + 3 of a subsequence.
  RNGCOUNT_SHARED static constexpr Block block(u64 seed, u64 subsequence, u64 number) {
    Block c{{low_half(number), high_half(number), low_half(subsequence), high_half(subsequence)}};
    for (int round = 0; round < rounds; ++round) {
      const u64 p0 = wide_product(multiplier0, c.word[0]);
      const u64 p1 = wide_product(multiplier1, c.word[2]);
      c = {{high_half(p1) ^ c.word[1] ^ key0(seed, round), low_half(p1),
            high_half(p0) ^ c.word[3] ^ key1(seed, round), low_half(p0)}};
    }
    return c;
  }

  // In its first two rounds Philox does not yet mix the subsequence with the block number's low
  // half, so the counter that enters the third round is
  //   { stream.x ^ block.x,  block.y,  stream.z ^ block.z,  stream.w }.
  // Scans compute each kind of term once and share it.
  struct StreamTerms {
    u32 x, z, w;
  };
  struct BlockTerms {
    u32 x, y, z;
  };
  RNGCOUNT_SHARED static constexpr StreamTerms stream_terms(u64 seed, u32 subsequence_low,
                                                            u32 number_high) {
    const u64 p = wide_product(multiplier1, subsequence_low);
    const u64 q = wide_product(multiplier0, high_half(p) ^ number_high ^ key0(seed, 0));
    return {low_half(p) ^ key0(seed, 1), high_half(q) ^ key1(seed, 1), low_half(q)};
  }
  RNGCOUNT_SHARED static constexpr BlockTerms block_terms(u64 seed, u32 number_low,
                                                          u32 subsequence_high) {
    const u64 p = wide_product(multiplier0, number_low);
    const u64 q = wide_product(multiplier1, high_half(p) ^ subsequence_high ^ key1(seed, 0));
    return {high_half(q), low_half(q), low_half(p)};
  }

  RNGCOUNT_SHARED static constexpr Philox start(u64 seed, u64 subsequence, u64 offset) {
    return {seed, subsequence, offset, block(seed, subsequence, offset / 4)};
  }

  RNGCOUNT_SHARED constexpr u32 next() {
    const u32 word = current.word[position % 4];
    if (++position % 4 == 0) current = block(seed, subsequence, position / 4);
    return word;
  }

  u64 seed, subsequence, position;
  Block current;
};

// The first word of each block of subsequence 0, which is all that Triton's uniform reads.
struct PhiloxFirstBlocks {
  static constexpr GeneratorTraits traits = plain_traits("philox-first", 64, "philox");
  static constexpr u32 words = 1;

  RNGCOUNT_SHARED static constexpr WordPair block(Halves key, u32 /*size*/, Halves counter) {
    const u64 seed = u64{key.high} << 32 | key.low, number = u64{counter.high} << 32 | counter.low;
    return {Philox::block(seed, 0, number).word[0], 0};
  }
};
using PhiloxFirst = CountedWords<PhiloxFirstBlocks>;

}  // namespace rngcount
