#include "rng/inverse.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace rngcount {
namespace {

// The inverse modulo 2^32, by Newton's method. An odd number is its own inverse to three bits.
constexpr u32 inverse_of(u32 odd) {
  u32 inverse = odd;
  for (int step = 0; step < 4; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

// Undoes the rounds. The low half of a product reveals the factor, which gives the high half.
Philox::Block counter_of(u64 seed, Philox::Block block) {
  for (int round = Philox::rounds - 1; round >= 0; --round) {
    const u32 c0 = block.word[3] * inverse_of(Philox::multiplier0);
    const u32 c2 = block.word[1] * inverse_of(Philox::multiplier1);
    block = {{c0,
              block.word[0] ^ high_half(wide_product(Philox::multiplier1, c2)) ^
                  Philox::key0(seed, round),
              c2,
              block.word[2] ^ high_half(wide_product(Philox::multiplier0, c0)) ^
                  Philox::key1(seed, round)}};
  }
  return block;
}

Place verified(u64 seed, std::span<const u32> words, Place at) {
  Philox state = Philox::start(seed, at.stream, at.turn);
  if (std::ranges::all_of(words, [&](u32 word) { return state.next() == word; })) return at;
  throw Failure("the position that was found does not give these words; please report a bug");
}

}  // namespace

std::optional<Place> find_words(u64 seed, std::span<const u32> words) {
  Philox::Block block{};
  std::ranges::copy(words, block.word);
  for (;; ++block.word[3]) {
    const auto [c0, c1, c2, c3] = counter_of(seed, block).word;
    if (c1 < u32{1} << 30)
      return verified(seed, words, {u64{c3} << 32 | c2, (u64{c1} << 32 | c0) * 4});
    if (words.size() == 4) return std::nullopt;
  }
}

}  // namespace rngcount
