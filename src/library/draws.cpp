#include "library/draws.hpp"

namespace rngcount {
namespace {

constexpr double mrg_to_unit = 2.3283065498378288e-10;  // 1 / m1, rounded
constexpr double mrg_to_word = 1.000000048662;          // about (2^32 - 1) / m1
constexpr float two_pi = 6.2831855F;

// MRG32k3a's word is rescaled, and its top value saturates, as on a GPU.
Term word_of(Generator generator, Term raw) {
  return fills_words(generator) ? raw : (raw.to(Type::f64) * mrg_to_word).to(Type::u32);
}

// From 2^-53 (XORWOW) or about 2^-32 (the others) to 1.
Draw uniform_double(Generator generator) {
  Draw draw{.domain = raw_words(generator)};
  const bool wide = generator == generator_of<Xorwow>;
  draw.build = [=](std::span<const Term> inputs, Type, u32) {
    const Term x = inputs[0].to(Type::f64);
    if (!fills_words(generator)) return x * mrg_to_unit;
    return wide ? apply(Op::fma, x, 0x1p-53, 0x1p-54) : apply(Op::fma, x, 0x1p-32, 0x1p-32);
  };
  if (!wide) return draw;
  draw.words = 2;
  draw.domain = {0, (u64{1} << 53) - 1};
  draw.join = [](Term first, Term second) {
    const Term high = second.to(Type::u64) << 21;
    return first.to(Type::u64) ^ high;
  };
  draw.split = [](u64 bits) { return std::array{low_half(bits) & 0x1FFFFF, low_half(bits >> 21)}; };
  return draw;
}

Term radius_of(Term uniform) { return apply(Op::sqrt, apply(Op::log, uniform) * -2); }

// By Box and Muller: the first word gives a radius, and the second an angle.
Term normal_of(Generator generator, std::span<const Term> raws, Op wave) {
  const Term radius = radius_of(uniform_of(generator, raws[0]));
  const Term angle = fills_words(generator) ? apply(Op::fma, raws[1].to(Type::f32),
                                                    two_pi * 0x1p-32F, two_pi * 0x1p-33F)
                                            : uniform_of(generator, raws[1]) * two_pi;
  return apply(wave, angle) * radius;
}

Term one_to_zero(Term uniform) { return select(equal(uniform, 1), uniform.like(0), uniform); }

Draw raw_word(DrawKind kind, Generator generator) {
  const auto build = [=](std::span<const Term> inputs, Type type, u32 result) {
    Graph* const graph = inputs[0].graph;
    if (type == Type::boolean) return Term{graph, graph->constant(result != 0)};
    return type == Type::u32 ? inputs[0] : uniform_of(generator, inputs[0]);
  };
  return {1, kind == DrawKind::raw_of_pair ? 2U : 1U, raw_words(generator), nullptr, build};
}

Draw word_or_normal(DrawKind kind, Generator generator) {
  const u32 pair = kind == DrawKind::normal ? 2 : 1;
  const auto build = [=](std::span<const Term> inputs, Type type, u32 result) {
    if (kind == DrawKind::normal)
      return normal_of(generator, inputs, result == 0 ? Op::normal_sin : Op::normal_cos);
    return type == Type::u32 ? word_of(generator, inputs[0]) : uniform_of(generator, inputs[0]);
  };
  return {pair, pair, raw_words(generator), nullptr, build};
}

}  // namespace

Draw curand_draw(DrawKind kind, Generator generator) {
  Draw draw = kind >= DrawKind::raw              ? raw_word(kind, generator)
              : kind == DrawKind::uniform_double ? uniform_double(generator)
                                                 : word_or_normal(kind, generator);
  draw.from_curand = [](Term result) { return result; };
  return draw;
}

Draw adjusted(Draw draw, Term (*adjust)(Term)) {
  draw.build = [adjust, plain = std::move(draw.build)](std::span<const Term> inputs, Type type,
                                                       u32 result) {
    const Term made = plain(inputs, type, result);
    return is_real(type) ? adjust(made) : made;
  };
  if (draw.from_curand != nullptr) draw.from_curand = adjust;
  return draw;
}

Draw curand_wide_double() { return uniform_double(generator_of<Xorwow>); }

template <int Bits>
Draw top_bits_double() {
  Draw draw{.words = 2, .domain = {0, (u64{1} << Bits) - 1}};
  draw.join = [](Term high, Term low) {
    const Term top = high.to(Type::u64) << (Bits - 32);
    return top + (low.to(Type::u64) >> (64 - Bits));
  };
  draw.split = [](u64 bits) {
    return std::array{low_half(bits >> (Bits - 32)), low_half(bits << (64 - Bits))};
  };
  draw.build = [](std::span<const Term> inputs, Type, u32) {
    return inputs[0].to(Type::f64) * (1.0 / static_cast<double>(u64{1} << Bits));
  };
  return draw;
}
template Draw top_bits_double<52>();
template Draw top_bits_double<53>();

Term cosine_normal(Term radial, Term angular) {
  const Term radius = radius_of(radial);
  return radius * apply(Op::cos, angular * two_pi);
}

Term plus_zero(Term normal) { return normal + 0; }

Draw below_one(Draw uniform) {
  uniform.remark = "turns 1 into 0";
  return adjusted(std::move(uniform), one_to_zero);
}

std::optional<Value> value_of(const Draw& draw, Type type, u64 input) {
  Graph graph;
  const Term raw{&graph, graph.constant({draw.input_type(), input})};
  return graph.constant_value(draw.of(raw, type).id);
}

// From 2^-33 (about 2^-32 for MRG32k3a) to 1, which the top 128 words give.
Term uniform_of(Generator generator, Term raw) {
  return fills_words(generator) ? apply(Op::fma, raw.to(Type::f32), 0x1p-32F, 0x1p-33F)
                                : (raw.to(Type::f64) * mrg_to_unit).to(Type::f32);
}

float uniform_of(Generator generator, u64 raw) {
  Graph graph;
  const NodeId uniform = uniform_of(generator, {&graph, graph.constant(low_half(raw))}).id;
  return graph.constant_value(uniform).value().as<float>();
}

}  // namespace rngcount
