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
  const Start start = streams.start_of(stream);
  return skip_subsequences<G>(start.subsequence).then(skip_words<G>(start.offset + word));
}

// For streams that start anywhere. It holds a jump for each value of each hexadecimal digit of a
// subsequence and of an offset, so a start takes one jump for each digit that is not 0.
template <class G>
class DigitJumps {
 public:
  static const DigitJumps& shared() {
    static const DigitJumps jumps;
    return jumps;
  }

  RNGCOUNT_SHARED G state_at(Start start) const {
    return jumped(jumped(G::seeded(start.seed), subsequences_, start.subsequence), words_,
                  start.offset);
  }

 private:
  using Jump = typename G::Jump;
  using Table = Jump[16][16];

  DigitJumps() {
    fill(subsequences_, skip_subsequences<G>(1));
    fill(words_, Jump::one_step());
  }

  static void fill(Table& table, Jump unit) {
    for (auto& by_digit : table) {
      by_digit[0] = Jump::none();
      for (int digit = 1; digit < 16; ++digit) by_digit[digit] = by_digit[digit - 1].then(unit);
      unit = by_digit[15].then(unit);
    }
  }

  RNGCOUNT_SHARED static G jumped(G state, const Table& table, u64 distance) {
    for (int place = 0; distance != 0; ++place, distance /= 16) {
      if (distance % 16 != 0) state = table[place][distance % 16](state);
    }
    return state;
  }

  Table subsequences_, words_;
};

// A counter-based generator starts at any position directly, so it has no Jump.
template <class G>
concept CounterBased = requires(u64 any) {
  G::start(any, any, any);
};

// A stream's state, `word` words past its start.
template <class G>
G state_at(const Streams& streams, u64 stream, u64 word) {
  if constexpr (CounterBased<G>) {
    const Start start = streams.start_of(stream);
    return G::start(start.seed, start.subsequence, start.offset + word);
  } else {
    return skip_to<G>(streams, stream, word)(G::seeded(streams.seed_of(stream)));
  }
}

}  // namespace rngcount
