// Triton gives each offset a Philox block of its own. A uniform reads the block's first word, and a
// normal its first two.
#include "library/library.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

constexpr u64 block_words = 4;
constexpr float least_radial = 1e-7F;

// The top bit is a sign, and a negative word is replaced by its complement. The scale is the float
// below 2^-31, so that the greatest result is below 1.
Term uniform(Term word) { return apply(Op::min, word, ~word).to(Type::f32) * 0x1.FFFFFEp-32F; }

std::optional<Draw> draw_for(DrawKind kind, Generator generator) {
  Draw draw{.domain = raw_words(generator)};
  if (kind == DrawKind::word) {
    draw.build = [](std::span<const Term> words, Type type, u32) {
      return type == Type::u32 ? words[0] : uniform(words[0]);
    };
    draw.remark = "takes the word's top bit as a sign, and drops it";
    return draw;
  }
  if (kind != DrawKind::normal) return std::nullopt;
  draw.words = block_words;
  draw.build = [](std::span<const Term> words, Type, u32) {
    const Term radial = apply(Op::fmax, uniform(words[0]), least_radial);
    return cosine_normal(radial, uniform(words[1]));
  };
  draw.function = "tl.randn";
  draw.remark = "raises its first uniform to 1e-7";
  draw.lumped = least_radial;
  return draw;
}

void complete(Sampling& s, const SamplingOptions& options) {
  counter_library().complete(s, options);
  if (s.draw == DrawKind::normal && s.offset > ~u64{0} / block_words)
    throw UsageError("--layout triton models normals only at offsets below 2^62; lower --offset");
}

// The line is an expression for a kernel, where an offset must be a tensor.
std::string line_for(std::string_view function, const Sampling& s, u64 element) {
  return fmt::format("{}({}, tl.full((1,), {}, tl.uint64))", function, s.seed, s.offset + element);
}

}  // namespace

Library triton_library() {
  Library library = counter_library();
  library.name = "triton";
  library.function = "tl.rand";
  library.generator = generator_of<Philox>;
  library.draw = draw_for;
  library.complete = complete;
  library.word_source = [](const Sampling& s, bool) {
    return s.draw == DrawKind::normal ? s.generator : generator_of<PhiloxFirst>;
  };
  library.streams = [](const Sampling& s) {
    return Streams{s.seed, 0, s.offset * (s.draw == DrawKind::normal ? block_words : 1)};
  };
  library.call = [](const Sampling& s) {
    return fmt::format("{}(seed, offset + i)", function_of(s));
  };
  library.replay = [](const Sampling& s, u64, u64 element) {
    return line_for(function_of(s), s, element);
  };
  library.replay_word = [](const Sampling& s, u64, u64 element) {
    return line_for("tl.randint", s, element);
  };
  return library;
}

}  // namespace rngcount
