// Numba gives each thread of a kernel a state of xoroshiro128+. Every draw takes whole outputs.
#include <fmt/format.h>

#include "library/library.hpp"

namespace rngcount {
namespace {

constexpr int double_bits = 53;

std::optional<Draw> draw_for(DrawKind kind, Generator /*generator*/) {
  Draw draw = top_bits_double<double_bits>();
  const auto uniform = [as_double = draw](Term input) {
    return as_double.of(input, Type::f64).to(Type::f32);
  };
  if (kind == DrawKind::normal) {
    draw.words *= 2;
    draw.build = [=](std::span<const Term> inputs, Type, u32) {
      return cosine_normal(uniform(inputs[0]), uniform(inputs[1]));
    };
    draw.function = "xoroshiro128p_normal_float32";
    draw.remark = "takes the logarithm of a uniform that can be 0";
    return draw;
  }
  draw.unscanned_bits = double_bits - 32;
  if (kind == DrawKind::uniform_double) {
    draw.function = "xoroshiro128p_uniform_float64";
    draw.remark = "keeps the top 53 bits of an output";
    return draw;
  }
  if (kind != DrawKind::word) return std::nullopt;
  // An expression has no `w` here, but `sample` and `integrate` take an output's high half.
  draw.build = [=](std::span<const Term> inputs, Type type, u32) {
    return type == Type::u32 ? (inputs[0] >> (double_bits - 32)).to(type) : uniform(inputs[0]);
  };
  draw.remark = "rounds a double of 53 bits";
  return draw;
}

// Numba's functions also run on the host, so the line needs no GPU.
std::string resume(const Sampling& s, const Start& at) {
  const std::string skip =
      fmt::format("[r.xoroshiro128p_next(s, 0) for _ in range({})]; ", at.offset / 2);
  return fmt::format(
      "import numpy, numba.cuda.random as r; s = numpy.empty(1, r.xoroshiro128p_dtype); "
      "r.init_xoroshiro128p_states_cpu(s, numpy.uint64({}), {}); {}r.{}(s, 0)",
      at.seed, at.subsequence, at.offset == 0 ? "" : skip, function_of(s));
}

}  // namespace

Library numba_library() {
  Library library{.name = "numba", .function = "xoroshiro128p_uniform_float32"};
  library.generator = generator_of<Xoroshiro>;
  library.takes_offset = library.uses_curand = library.has_word = false;
  std::erase(library.usual_questions, "w & 1");
  library.draw = draw_for;
  library.word_source = [](const Sampling& s, bool scanned) {
    return scanned ? generator_of<XoroshiroHigh> : s.generator;
  };
  library.order = [](const Sampling& s) {
    return fmt::format(", grid {}, as Numba draws", s.grid.text());
  };
  library.resume = resume;
  return library;
}

}  // namespace rngcount
