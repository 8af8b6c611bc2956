// JAX's default generator, with `jax_threefry_partitionable` on and off. The two take other words
// from Threefry, and turn them into numbers in the same way.
#include <numbers>

#include "library/library.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// From this many words on, legacy JAX splits its key.
constexpr u64 split_words = 0xFFFFFFFF;

Term uniform(Term word) { return (word >> 9).to(Type::f32) * 0x1p-23F; }

// The uniform is stretched to start at the float above -1. The width of that range rounds to 2.
Term normal(Term word) {
  const Term stretched = apply(Op::fma, uniform(word), 2, -0x1.FFFFFEp-1F);
  return apply(Op::erfinv, stretched) * std::numbers::sqrt2_v<float>;
}

std::optional<Draw> draw_for(DrawKind kind, Generator generator) {
  if (kind == DrawKind::uniform_double) {
    Draw draw = top_bits_double<52>();
    draw.remark = "keeps the top 52 bits of two words";
    return draw;
  }
  Draw draw{.domain = raw_words(generator)};
  draw.remark = "keeps the top 23 bits of a word";
  if (kind == DrawKind::normal) {
    draw.build = [](std::span<const Term> words, Type, u32) { return normal(words[0]); };
    draw.function = "jax.random.normal";
    return draw;
  }
  if (kind != DrawKind::word) return std::nullopt;
  draw.build = [](std::span<const Term> words, Type type, u32) {
    return type == Type::u32 ? words[0] : uniform(words[0]);
  };
  return draw;
}

bool is_wide(const Sampling& s) { return s.draw == DrawKind::uniform_double; }
std::string_view type_of(const Sampling& s) { return is_wide(s) ? "float64" : "float32"; }

// Without x64, JAX keeps only 32 bits of a seed, so a larger one is given as the key's two words.
std::string key_of(u64 seed) {
  if (seed <= 0x7FFFFFFF) return fmt::format("jax.random.key({})", seed);
  return fmt::format(R"(jax.random.wrap_key_data(jax.numpy.array([{}, {}], "uint32")))",
                     high_half(seed), low_half(seed));
}

// Where an element does not depend on the size, the shortest array that has it is enough.
template <bool Partitionable, bool AsWord>
std::string replay(const Sampling& s, u64 /*call*/, u64 element) {
  return fmt::format(
      R"(jax.config.update("jax_threefry_partitionable", {}); {}{}({}, ({},), "{}")[{}])",
      Partitionable ? "True" : "False",
      is_wide(s) ? R"(jax.config.update("jax_enable_x64", True); )" : "",
      AsWord ? "jax.random.bits" : function_of(s), key_of(s.seed),
      Partitionable ? element + 1 : s.n, AsWord ? "uint32" : type_of(s), element);
}

void complete_legacy(Sampling& s, const SamplingOptions& options) {
  counter_library().complete(s, options);
  const u64 most = (split_words - 1) / (is_wide(s) ? 2 : 1);
  if (s.n > most) {
    throw UsageError(
        "legacy JAX splits its key for an array of more than {} such values, which --layout "
        "jax-legacy does not model; lower --n, or sweep --seed",
        grouped(most));
  }
}

}  // namespace

Library jax_library() {
  Library library = counter_library();
  library.name = "jax";
  library.function = "jax.random.uniform";
  library.generator = generator_of<Threefry>;
  library.takes_offset = false;
  library.takes_key = true;
  library.draw = draw_for;
  library.word_source = [](const Sampling& s, bool) {
    return is_wide(s) ? s.generator : generator_of<ThreefryXor>;
  };
  library.call = [](const Sampling& s) {
    return fmt::format(R"({}(key, ({},), "{}"))", function_of(s), s.n, type_of(s));
  };
  library.replay = replay<true, false>;
  library.replay_word = replay<true, true>;
  return library;
}

Library jax_legacy_library() {
  Library library = jax_library();
  library.name = "jax-legacy";
  library.needs_size = true;
  library.pairs_elements = false;
  library.complete = complete_legacy;
  library.word_source = [](const Sampling& s, bool) {
    return is_wide(s) ? generator_of<ThreefryFoldedPairs> : generator_of<ThreefryFolded>;
  };
  // These sources take the size of the array in place of a subsequence.
  library.streams = [](const Sampling& s) { return Streams{s.seed, s.n}; };
  library.order = [](const Sampling&) { return std::string(", not partitionable"); };
  library.replay = replay<false, false>;
  library.replay_word = replay<false, true>;
  return library;
}

}  // namespace rngcount
