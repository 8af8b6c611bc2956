// The state of any generator at any position of any stream.
#pragma once

#include "rng/streams.hpp"

namespace rngcount {

template <class Jump>
Jump repeated(Jump jump, u64 times) {
  Jump total = Jump::none();
  for (; times != 0; times /= 2) {
    if (times % 2 != 0) total = total.then(jump);
    if (times > 1) jump = jump.then(jump);
  }
  return total;
}

template <class G>
typename G::Jump skip_words(u64 words) {
  return repeated(G::Jump::one_step(), words);
}

template <class G>
typename G::Jump skip_subsequences(u64 subsequences) {
  if (subsequences == 0) return G::Jump::none();
  static const auto one = [] {
    auto jump = G::Jump::one_step();
    for (int bit = 0; bit < G::traits.spacing_bits; ++bit) jump = jump.then(jump);
    return jump;
  }();
  return repeated(one, subsequences);
}

// The jump from a stream's freshly seeded state to `word` words past its start.
template <class G>
typename G::Jump skip_to(const Streams& streams, u64 stream, u64 word) {
  return skip_subsequences<G>(streams.subsequence_of(stream))
      .then(skip_words<G>(streams.offset_of(stream) + word));
}

// A counter-based generator starts at any position directly, so it has no Jump.
template <class G>
concept CounterBased = requires(u64 any) {
  G::start(any, any, any);
};

// A stream's state, `word` words past its start.
template <class G>
G state_at(const Streams& streams, u64 stream, u64 word) {
  if constexpr (CounterBased<G>) {
    return G::start(streams.seed_of(stream), streams.subsequence_of(stream),
                    streams.offset_of(stream) + word);
  } else {
    return skip_to<G>(streams, stream, word)(G::seeded(streams.seed_of(stream)));
  }
}

}  // namespace rngcount
