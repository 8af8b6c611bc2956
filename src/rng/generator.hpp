// The list of generators, and skip-ahead for any of them.
#pragma once

#include <type_traits>

#include "rng/mrg32k3a.hpp"
#include "rng/philox.hpp"
#include "rng/streams.hpp"
#include "rng/xorwow.hpp"
#include "support/names.hpp"
#include "support/range_set.hpp"

namespace rngcount {

enum class Generator { philox, xorwow, mrg32k3a };
constexpr auto names_of(Generator) { return names("philox", "xorwow", "mrg32k3a"); }

// Calls `visit(G{})` for the generator's type G.
template <class Visitor>
decltype(auto) with_generator(Generator generator, const Visitor& visit) {
  if (generator == Generator::philox) return visit(Philox{});
  if (generator == Generator::xorwow) return visit(Xorwow{});
  return visit(Mrg32k3a{});
}

// The values of `next()`, which are called raw words. All are equally likely.
constexpr Range raw_words(Generator generator) {
  return generator == Generator::mrg32k3a ? Range{1, Mrg32k3a::First::modulus}
                                          : Range{0, 0xFFFFFFFF};
}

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
  static const auto one =
      repeated(skip_words<G>(u64{1} << 38), u64{1} << (G::subsequence_log2 - 38));
  return repeated(one, subsequences);
}

// The jump from a stream's freshly seeded state to `word` words past its start.
template <class G>
typename G::Jump skip_to(const Streams& streams, u64 stream, u64 word) {
  return skip_subsequences<G>(streams.subsequence_of(stream))
      .then(skip_words<G>(streams.offset + word));
}

// A stream's state, `word` words past its start.
template <class G>
G state_at(const Streams& streams, u64 stream, u64 word) {
  if constexpr (std::is_same_v<G, Philox>) {
    return G::start(streams.seed_of(stream), streams.subsequence_of(stream), streams.offset + word);
  } else {
    return skip_to<G>(streams, stream, word)(G::seeded(streams.seed_of(stream)));
  }
}

}  // namespace rngcount
