#include "library/draws.hpp"

#include "graph/term.hpp"

namespace rngcount {
namespace {

constexpr double mrg_to_unit = 2.3283065498378288e-10;  // 1 / m1, rounded
constexpr double mrg_to_word = 1.000000048662;          // about (2^32 - 1) / m1
constexpr float two_pi = 6.2831855F;

// `x`, converted to the type of `scale`, times it.
NodeId scaled(Graph& graph, NodeId x, Value scale) {
  return with_constant(graph, Op::multiply, x, scale);
}

NodeId scaled_plus(Graph& graph, NodeId x, Value scale, Value shift) {
  return graph.apply(Op::fma,
                     {graph.cast(x, scale.type), graph.constant(scale), graph.constant(shift)});
}

// MRG32k3a's word is rescaled, and its top value saturates, as on a GPU.
NodeId word_of(Graph& graph, Generator generator, NodeId raw) {
  return fills_words(generator) ? raw : graph.cast(scaled(graph, raw, mrg_to_word), Type::u32);
}

// From 2^-53 (XORWOW) or about 2^-32 (the others) to 1.
Draw uniform_double(Generator generator) {
  Draw draw{.domain = raw_words(generator)};
  const bool wide = generator == generator_of<Xorwow>;
  draw.build = [=](Graph& graph, std::span<const NodeId> inputs, Type, u32) {
    if (!fills_words(generator)) return scaled(graph, inputs[0], mrg_to_unit);
    return wide ? scaled_plus(graph, inputs[0], 0x1p-53, 0x1p-54)
                : scaled_plus(graph, inputs[0], 0x1p-32, 0x1p-32);
  };
  if (!wide) return draw;
  draw.words = 2;
  draw.domain = {0, (u64{1} << 53) - 1};
  draw.join = [](Graph& graph, NodeId first, NodeId second) {
    const Term high{&graph, with_constant(graph, Op::shift_left, second, u64{21})};
    return (Term{&graph, first}.to(Type::u64) ^ high).id;
  };
  draw.split = [](u64 bits) { return std::array{low_half(bits) & 0x1FFFFF, low_half(bits >> 21)}; };
  return draw;
}

NodeId radius_of(Graph& graph, NodeId uniform) {
  return graph.apply(Op::sqrt, {scaled(graph, graph.apply(Op::log, {uniform}), -2.0F)});
}

// By Box and Muller: the first word gives a radius, and the second an angle.
NodeId normal_of(Graph& graph, Generator generator, std::span<const NodeId> raws, Op wave) {
  const NodeId radius = radius_of(graph, uniform_of(graph, generator, raws[0]));
  const NodeId angle = fills_words(generator)
                           ? scaled_plus(graph, raws[1], two_pi * 0x1p-32F, two_pi * 0x1p-33F)
                           : scaled(graph, uniform_of(graph, generator, raws[1]), two_pi);
  return graph.apply(Op::multiply, {graph.apply(wave, {angle}), radius});
}

NodeId one_to_zero(Graph& graph, NodeId uniform) {
  const Term value{&graph, uniform};
  return select(equal(value, 1), value.like(0), value).id;
}

Draw raw_word(DrawKind kind, Generator generator) {
  const auto build = [=](Graph& graph, std::span<const NodeId> inputs, Type type, u32 result) {
    if (type == Type::boolean) return graph.constant(result != 0);
    return type == Type::u32 ? inputs[0] : uniform_of(graph, generator, inputs[0]);
  };
  return {1, kind == DrawKind::raw_of_pair ? 2U : 1U, raw_words(generator), nullptr, build};
}

Draw word_or_normal(DrawKind kind, Generator generator) {
  const u32 pair = kind == DrawKind::normal ? 2 : 1;
  const auto build = [=](Graph& graph, std::span<const NodeId> inputs, Type type, u32 result) {
    if (kind == DrawKind::normal)
      return normal_of(graph, generator, inputs, result == 0 ? Op::normal_sin : Op::normal_cos);
    return type == Type::u32 ? word_of(graph, generator, inputs[0])
                             : uniform_of(graph, generator, inputs[0]);
  };
  return {pair, pair, raw_words(generator), nullptr, build};
}

}  // namespace

Draw curand_draw(DrawKind kind, Generator generator) {
  Draw draw = kind >= DrawKind::raw              ? raw_word(kind, generator)
              : kind == DrawKind::uniform_double ? uniform_double(generator)
                                                 : word_or_normal(kind, generator);
  draw.from_curand = [](Graph&, NodeId result) { return result; };
  return draw;
}

Draw adjusted(Draw draw, NodeId (*adjust)(Graph&, NodeId)) {
  draw.build = [adjust, plain = std::move(draw.build)](Graph& graph, std::span<const NodeId> inputs,
                                                       Type type, u32 result) {
    const NodeId made = plain(graph, inputs, type, result);
    return is_real(type) ? adjust(graph, made) : made;
  };
  if (draw.from_curand != nullptr) draw.from_curand = adjust;
  return draw;
}

Draw curand_wide_double() { return uniform_double(generator_of<Xorwow>); }

template <int Bits>
Draw top_bits_double() {
  Draw draw{.words = 2, .domain = {0, (u64{1} << Bits) - 1}};
  draw.join = [](Graph& graph, NodeId high, NodeId low) {
    return graph.apply(Op::add, {with_constant(graph, Op::shift_left, high, u64{Bits - 32}),
                                 with_constant(graph, Op::shift_right, low, u64{64 - Bits})});
  };
  draw.split = [](u64 bits) {
    return std::array{low_half(bits >> (Bits - 32)), low_half(bits << (64 - Bits))};
  };
  draw.build = [](Graph& graph, std::span<const NodeId> inputs, Type, u32) {
    return scaled(graph, inputs[0], 1.0 / static_cast<double>(u64{1} << Bits));
  };
  return draw;
}
template Draw top_bits_double<52>();
template Draw top_bits_double<53>();

NodeId with_constant(Graph& graph, Op op, NodeId x, Value constant) {
  return graph.apply(op, {graph.cast(x, constant.type), graph.constant(constant)});
}

NodeId cosine_normal(Graph& graph, NodeId radial, NodeId angular) {
  return graph.apply(Op::multiply, {radius_of(graph, radial),
                                    graph.apply(Op::cos, {scaled(graph, angular, two_pi)})});
}

NodeId plus_zero(Graph& graph, NodeId normal) {
  return with_constant(graph, Op::add, normal, 0.0F);
}

Draw below_one(Draw uniform) {
  uniform.remark = "turns 1 into 0";
  return adjusted(std::move(uniform), one_to_zero);
}

std::optional<Value> value_of(const Draw& draw, Type type, u64 input) {
  Graph graph;
  const NodeId raw = graph.constant({draw.input_type(), input});
  return graph.constant_value(draw.build(graph, std::array{raw}, type, 0));
}

// From 2^-33 (about 2^-32 for MRG32k3a) to 1, which the top 128 words give.
NodeId uniform_of(Graph& graph, Generator generator, NodeId raw) {
  return fills_words(generator) ? scaled_plus(graph, raw, 0x1p-32F, 0x1p-33F)
                                : graph.cast(scaled(graph, raw, mrg_to_unit), Type::f32);
}

float uniform_of(Generator generator, u64 raw) {
  Graph graph;
  const NodeId uniform = uniform_of(graph, generator, graph.constant(low_half(raw)));
  return graph.constant_value(uniform).value().as<float>();
}

}  // namespace rngcount
