// The words of one Philox lane, for the word-wise scans and for compiled expressions.
#pragma once

#include "gpu/kernels/sources.cuh"
#include "gpu/tuned/philox_rounds.cuh"

namespace rngcount::gpu {

// Philox, for streams that share a seed and the high half of their subsequence. Then the terms of
// each block are the same for all, and come from a table.
template <bool Fp64>
class SharedBlockTerms {
 public:
  static constexpr bool takes_rules = false;

  RNGCOUNT_DEVICE SharedBlockTerms(const Lanes& lanes, u64, u64) : lanes_(lanes) {
    make_pads(pads_);
  }
  RNGCOUNT_DEVICE void seek(u64 number) {
    next_ = static_cast<const uint4*>(lanes_.starts) + (number - lanes_.first_block);
  }
  RNGCOUNT_DEVICE Philox::Block next(Philox::StreamTerms stream, int block) {
    const uint4 terms = __ldg(next_++);
    return philox_block<Fp64>(stream, {terms.x, terms.y, terms.z}, lanes_.keys, pads_[block % 2]);
  }

 private:
  const Lanes& lanes_;
  const uint4* next_;
  PhiloxPads pads_[2];
};

// Philox, for any streams.
class OwnBlockTerms {
 public:
  static constexpr bool takes_rules = true;

  RNGCOUNT_DEVICE OwnBlockTerms(const Lanes&, u64 seed, u64 subsequence)
      : seed_(seed), subsequence_high_(high_half(subsequence)) {
#pragma unroll
    for (int round = 2; round < Philox::rounds; ++round) {
      keys_.first[round] = opaque(Philox::key0(seed, round));
      keys_.second[round] = opaque(Philox::key1(seed, round));
    }
  }
  RNGCOUNT_DEVICE void seek(u64 number) { number_ = low_half(number); }
  RNGCOUNT_DEVICE Philox::Block next(Philox::StreamTerms stream, int) {
    PhiloxPads unused{};
    const auto terms = Philox::block_terms(seed_, number_++, subsequence_high_);
    return philox_block<false>(stream, terms, keys_, unused);
  }

 private:
  u64 seed_;
  u32 subsequence_high_, number_;
  RoundKeys keys_;
};

// Reads one Philox stream at any position, and keeps the last block that it made.
struct PhiloxCursor {
  u64 seed, subsequence, offset;
  u64 number = ~u64{0};
  Philox::Block block{};

  RNGCOUNT_DEVICE u32 word(u64 at) {
    const u64 position = offset + at;
    if (position / 4 != number) block = plain_block(seed, subsequence, number = position / 4);
    const u32 even = (position & 2) != 0 ? block.word[2] : block.word[0];
    const u32 odd = (position & 2) != 0 ? block.word[3] : block.word[1];
    return (position & 1) != 0 ? odd : even;
  }
};

// A group starts `Phase` words into a block. That is 0 unless the offset keeps every step from
// starting on a block, which can happen only where a step has an even number of words. A lane whose
// own offset gives it another phase takes single steps.
template <class BlockTerms, int Words, int Phase, int Wanted>
class PhiloxSource {
 public:
  static constexpr int words = Words, group_steps = group_steps_for(Words, 4, Wanted);

  RNGCOUNT_DEVICE PhiloxSource(const Lanes& lanes, u32 lane)
      : PhiloxSource(lanes, BlockTerms::takes_rules
                                ? lanes.streams.start_of(lanes.stream(lane))
                                : lanes.streams.start_without_rule(lanes.stream(lane))) {}

  RNGCOUNT_DEVICE u32 groups_ahead(u64 step, u32 wanted) {
    const u64 position = cursor_.offset + step * Words;
    if (wanted == 0 || position % 4 != Phase) return 0;
    if constexpr (Phase != 0) cursor_.word(step * Words);
    const u64 number = position / 4 + (Phase != 0 ? 1 : 0);
    blocks_.seek(number);
    terms_ = opaque(
        Philox::stream_terms(cursor_.seed, low_half(cursor_.subsequence), high_half(number)));
    cursor_.number = ~u64{0};
    return min(wanted, ~low_half(number) / blocks);  // the terms hold until the number carries
  }

  RNGCOUNT_DEVICE void group(u32* raw) {
#pragma unroll
    for (int b = 0; b < blocks; ++b) {
      const Philox::Block before = cursor_.block;
      cursor_.block = blocks_.next(terms_, b);
#pragma unroll
      for (int k = Phase; k < Phase + 4; ++k) {
        raw[4 * b + k - Phase] = (Phase != 0 && k < 4 ? before : cursor_.block).word[k % 4];
      }
    }
  }

  RNGCOUNT_DEVICE void step(u64 step, u32* raw) {
#pragma unroll
    for (int k = 0; k < Words; ++k) raw[k] = cursor_.word(step * Words + k);
  }

  RNGCOUNT_DEVICE PhiloxCursor replay() const {
    return {cursor_.seed, cursor_.subsequence, cursor_.offset};
  }

 private:
  static constexpr int blocks = group_steps * Words / 4;

  RNGCOUNT_DEVICE PhiloxSource(const Lanes& lanes, Start start)
      : cursor_{start.seed, start.subsequence, start.offset},
        blocks_(lanes, start.seed, start.subsequence) {}

  PhiloxCursor cursor_;
  BlockTerms blocks_;
  Philox::StreamTerms terms_;
};

template <class BlockTerms>
struct PhiloxSources {
  template <int Words, int Phase, int Unroll>
  using Source = PhiloxSource<BlockTerms, Words, Phase, 8 * Unroll>;
};

}  // namespace rngcount::gpu
