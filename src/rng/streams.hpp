// Where each stream of a run starts: the arguments of its `curand_init`.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

struct Streams {
  u64 seed = 0;
  u64 subsequence = 0;
  u64 offset = 0;
  bool seed_per_stream = false;  // stream t adds t to the seed, not to the subsequence

  RNGCOUNT_SHARED constexpr u64 seed_of(u64 stream) const {
    return seed_per_stream ? seed + stream : seed;
  }
  RNGCOUNT_SHARED constexpr u64 subsequence_of(u64 stream) const {
    return seed_per_stream ? subsequence : subsequence + stream;
  }
  bool operator==(const Streams&) const = default;
};

}  // namespace rngcount
