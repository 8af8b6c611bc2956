// The words of one lane of a CountedWords generator.
#pragma once

#include "gpu/kernels/sources.cuh"
#include "rng/counted_words.hpp"

namespace rngcount::gpu {

// One copy of the plain rounds, for the rare single steps and for making a group's words again.
template <class G>
__noinline__ __device__ u32 counted_word(u64 seed, u32 size, u64 position) {
  return G::start(seed, size, position).next();
}

template <class G>
struct CountedCursor {
  u64 seed, offset;
  u32 size;

  RNGCOUNT_DEVICE u32 word(u64 at) const { return counted_word<G>(seed, size, offset + at); }
};

// `Rounds` makes the blocks of a generator `Rounds::G`. It is constructed from the key and the
// size. `seek(high)` gives it the counter's high half, and `block(low, k)` is the k-th of a group.
template <class Rounds, int Words, int Wanted>
class CountedSource {
  using G = typename Rounds::G;
  static constexpr u32 block_words = G::Blocks::words;

 public:
  static constexpr int words = Words, group_steps = group_steps_for(Words, block_words, Wanted);

  RNGCOUNT_DEVICE CountedSource(const Lanes& lanes, u32 lane)
      : cursor_{lanes.streams.seed_of(lanes.stream(lane)), lanes.streams.offset,
                low_half(lanes.streams.subsequence_of(lanes.stream(lane)))},
        rounds_(halves(cursor_.seed), cursor_.size) {}

  // A group starts on a block, and ends before the counter carries into its high half.
  RNGCOUNT_DEVICE u32 groups_ahead(u64 step, u32 wanted) {
    const u64 position = cursor_.offset + step * Words;
    if (position % block_words != 0) return 0;
    low_ = low_half(position / block_words);
    rounds_.seek(high_half(position / block_words));
    return min(wanted, ~low_ / blocks);
  }

  RNGCOUNT_DEVICE void group(u32* raw) {
#pragma unroll
    for (u32 k = 0; k < blocks; ++k) {
      const WordPair block = rounds_.block(low_, k);
      raw[k * block_words] = block.first;
      if constexpr (block_words == 2) raw[k * block_words + 1] = block.second;
    }
    low_ += blocks;
  }

  RNGCOUNT_DEVICE void step(u64 step, u32* raw) {
#pragma unroll
    for (int k = 0; k < Words; ++k) raw[k] = cursor_.word(step * Words + k);
  }

  RNGCOUNT_DEVICE CountedCursor<G> replay() const { return cursor_; }

 private:
  static constexpr u32 blocks = group_steps * Words / block_words;

  CountedCursor<G> cursor_;
  Rounds rounds_;
  u32 low_ = 0;
};

// A group has about `GroupWords` words when `Unroll` is 4.
template <class Rounds, int GroupWords>
struct CountedSources {
  template <int Words, int Phase, int Unroll>
  using Source = CountedSource<Rounds, Words, GroupWords * Unroll / 4>;
};

}  // namespace rngcount::gpu
