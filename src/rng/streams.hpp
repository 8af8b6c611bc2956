// Where each stream of a run starts: the arguments of its `curand_init`.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

struct Streams {
  u64 seed = 0;
  u64 subsequence = 0;
  u64 offset = 0;
  bool seed_per_stream = false;  // stream t adds t to the seed, not to the subsequence

  // The first streams may start some words before `offset`, modulo 2^64, if all share their seed.
  // cuRAND's host API needs this for results of two words.
  u64 early_streams = 0;
  u64 early_words = 0;

  RNGCOUNT_SHARED constexpr u64 seed_of(u64 stream) const {
    return seed_per_stream ? seed + stream : seed;
  }
  RNGCOUNT_SHARED constexpr u64 subsequence_of(u64 stream) const {
    return seed_per_stream ? subsequence : subsequence + stream;
  }
  RNGCOUNT_SHARED constexpr u64 offset_of(u64 stream) const {
    return stream < early_streams ? offset - early_words : offset;
  }

  // How many of the streams from `begin` up to `end` have the offset of the first.
  RNGCOUNT_SHARED constexpr u64 level_width(u64 begin, u64 end) const {
    return (begin < early_streams && early_streams < end ? early_streams : end) - begin;
  }

  // The same streams, but all with the offset of this one.
  RNGCOUNT_SHARED constexpr Streams level_with(u64 stream) const {
    Streams level = *this;
    level.offset = offset_of(stream);
    level.early_streams = level.early_words = 0;
    return level;
  }

  bool operator==(const Streams&) const = default;
};

}  // namespace rngcount
