// The list of generators, which the back ends, the command line and the tests all follow.
#pragma once

#include <span>
#include <string>
#include <tuple>

#include "rng/mrg32k3a.hpp"
#include "rng/philox.hpp"
#include "rng/skip_ahead.hpp"
#include "rng/threefry.hpp"
#include "rng/xoroshiro128p.hpp"
#include "rng/xorwow.hpp"
#include "support/names.hpp"
#include "support/range_set.hpp"

namespace rngcount {

template <class... G>
struct GeneratorList {
  static constexpr std::array traits{G::traits...};
  static constexpr auto spellings = names(G::traits.name...);
  static constexpr std::tuple<G...> values{};
};

// Every generator, and then the words that libraries pick from them. The first is the default.
using Generators = GeneratorList<Philox, Xorwow, Mrg32k3a, Threefry, Xoroshiro, PhiloxFirst,
                                 ThreefryXor, ThreefryFolded, ThreefryFoldedPairs, XoroshiroHigh>;

// A position in that list.
enum class Generator : u8 {};
constexpr auto names_of(Generator) { return Generators::spellings; }

template <class G>
constexpr Generator generator_of = *named<Generator>(G::traits.name);

constexpr const GeneratorTraits& traits_of(Generator generator) {
  return Generators::traits.at(static_cast<std::size_t>(generator));
}

// Those whose traits have, or lack, one of the names that may be null.
inline std::vector<Generator> generators_where(const char* GeneratorTraits::*member, bool is_set) {
  std::vector<Generator> found;
  for (std::size_t k = 0; k < Generators::traits.size(); ++k) {
    if ((Generators::traits[k].*member != nullptr) == is_set)
      found.push_back(static_cast<Generator>(k));
  }
  return found;
}

// Those that --gen offers, and those that cuRAND has, for which `--gen all` stands.
inline std::vector<Generator> offered_generators() {
  return generators_where(&GeneratorTraits::picked_from, false);
}
inline std::vector<Generator> curand_generators() {
  return generators_where(&GeneratorTraits::curand_state, true);
}

// Calls `visit(G{})` for the generator's type G.
template <std::size_t Position = 0, class Visitor>
decltype(auto) with_generator(Generator generator, const Visitor& visit) {
  if constexpr (Position + 1 < Generators::traits.size()) {
    if (generator != Generator{Position}) return with_generator<Position + 1>(generator, visit);
  }
  return visit(std::get<Position>(Generators::values));
}

// The name of its type, for generated code.
inline std::string type_name_of(Generator generator) {
  std::string text = traits_of(generator).name;
  text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

// The bytes of its DigitJumps, or none if it is counter-based.
inline std::span<const std::byte> jumps_of(Generator generator) {
  return with_generator(generator, []<class G>(G) -> std::span<const std::byte> {
    if constexpr (CounterBased<G>) {
      return {};
    } else {
      return std::as_bytes(std::span(&DigitJumps<G>::shared(), 1));
    }
  });
}

// The values of `next()`, which are called raw words. All are equally likely.
constexpr Range raw_words(Generator generator) {
  return {traits_of(generator).first_word, traits_of(generator).last_word};
}

}  // namespace rngcount
