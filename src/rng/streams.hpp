// Where each stream of a run starts: the arguments of its `curand_init`.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

struct Start {
  u64 seed;
  u64 subsequence;
  u64 offset;
};

// A kernel's own way to start its streams. It runs on the host.
class StartRule {
 public:
  virtual ~StartRule() = default;

  // Replaces each start that a stream would have without the rule by the one that it has.
  virtual void apply(Start* starts, u64 count) const = 0;
};

struct Streams {
  u64 seed = 0;
  u64 subsequence = 0;
  u64 offset = 0;
  bool seed_per_stream = false;  // stream t adds t to the seed, not to the subsequence

  // Under a rule, streams start anywhere. A GPU cannot apply the rule, so each launch gets a list
  // of its streams' starts, which begins at stream `first_listed`.
  const StartRule* rule = nullptr;
  const Start* listed = nullptr;
  u64 first_listed = 0;

  // The first streams may start some words before `offset`, modulo 2^64, if all share their seed.
  // cuRAND's host API needs this for results of two words.
  u64 early_streams = 0;
  u64 early_words = 0;

  // Whether the streams are consecutive subsequences of one seed, at one offset or at two.
  RNGCOUNT_SHARED constexpr bool is_regular() const { return !seed_per_stream && rule == nullptr; }

  RNGCOUNT_SHARED constexpr Start start_without_rule(u64 stream) const {
    return {seed_per_stream ? seed + stream : seed,
            seed_per_stream ? subsequence : subsequence + stream,
            stream < early_streams ? offset - early_words : offset};
  }

  RNGCOUNT_SHARED Start start_of(u64 stream) const {
#ifdef __CUDA_ARCH__
    return rule == nullptr ? start_without_rule(stream) : listed[stream - first_listed];
#else
    Start start{};
    list_starts(stream, 1, &start);
    return start;
#endif
  }
  RNGCOUNT_SHARED u64 seed_of(u64 stream) const { return start_of(stream).seed; }
  RNGCOUNT_SHARED u64 subsequence_of(u64 stream) const { return start_of(stream).subsequence; }
  RNGCOUNT_SHARED u64 offset_of(u64 stream) const { return start_of(stream).offset; }

  // The starts of consecutive streams, on the host. A rule is far cheaper for many at once.
  void list_starts(u64 first, u64 count, Start* starts) const {
    for (u64 k = 0; k < count; ++k) starts[k] = start_without_rule(first + k);
    if (rule != nullptr) rule->apply(starts, count);
  }

  // How many of the streams from `begin` up to `end` have the offset of the first.
  RNGCOUNT_SHARED constexpr u64 level_width(u64 begin, u64 end) const {
    return (begin < early_streams && early_streams < end ? early_streams : end) - begin;
  }

  // The same streams, but all with the offset of this one.
  RNGCOUNT_SHARED constexpr Streams level_with(u64 stream) const {
    Streams level = *this;
    level.offset = start_without_rule(stream).offset;
    level.early_streams = level.early_words = 0;
    return level;
  }

  bool operator==(const Streams&) const = default;
};

}  // namespace rngcount
