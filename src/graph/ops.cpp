#include "graph/ops.hpp"

#include <algorithm>

#include "graph/walk.hpp"

namespace rngcount {
namespace {

struct ResultColumn {
  static constexpr std::optional<Type> same{};
  static constexpr Type boolean = Type::boolean, i32 = Type::i32, u32 = Type::u32, i64 = Type::i64,
                        f32 = Type::f32, f64 = Type::f64;
};

struct ErrorColumn {
  static constexpr Ulps none{}, special{};
  static constexpr Ulps ulps(u8 of_float, u8 of_double = 0) { return {of_float, of_double}; }
};

constexpr OpInfo operators[] = {
#define RNGCOUNT_OP(name, spelling, arity, operands, result, math, shape, error, body)           \
  {Op::name,   #name,        spelling,          arity, Operands::operands, ResultColumn::result, \
   Math::math, Shape::shape, ErrorColumn::error},
#include "graph/ops.def"
#undef RNGCOUNT_OP
};

template <class Apply, class T>
u64 apply_to_bits(u64 a, u64 b, u64 c) {
  return ops::bits_of(Apply::of(ops::from_bits<T>(a), ops::from_bits<T>(b), ops::from_bits<T>(c)));
}

template <class To, class From>
u64 convert_bits(u64 a, u64, u64) {
  return ops::bits_of(ops::convert<To>(ops::from_bits<From>(a)));
}

template <class From>
u64 truth_of_bits(u64 a, u64, u64) {
  return ops::truth(ops::from_bits<From>(a));
}

}  // namespace

std::span<const OpInfo> op_table() { return operators; }

const OpInfo& info_of(Op op) {
  return operators[static_cast<int>(op) - static_cast<int>(operators[0].op)];
}

std::string_view name_of(Op op) {
  constexpr auto others = names("constant", "draw", "word", "index", "thread", "is_sample",
                                "variable", "choice", "result", "cast", "select", "lookup");
  static_assert(others.size() == static_cast<std::size_t>(operators[0].op));
  return is_operator(op) ? info_of(op).name : others.at(static_cast<std::size_t>(op));
}

Op ordinary_operator(Op op) {
  switch (op) {
    case Op::fast_log: return Op::log;
    case Op::fast_log2: return Op::log2;
    case Op::fast_log10: return Op::log10;
    case Op::fast_exp: return Op::exp;
    case Op::fast_exp10: return Op::exp10;
    case Op::fast_sin:
    case Op::normal_sin: return Op::sin;
    case Op::fast_cos:
    case Op::normal_cos: return Op::cos;
    case Op::fast_tan: return Op::tan;
    case Op::fast_pow: return Op::pow;
    case Op::fast_divide:
    case Op::full_divide: return Op::divide;
    case Op::fast_exp2: return Op::exp2;
    case Op::fast_reciprocal:
    case Op::rough_reciprocal: return Op::reciprocal;
    case Op::fast_sqrt: return Op::sqrt;
    case Op::fast_rsqrt:
    case Op::rough_rsqrt: return Op::rsqrt;
    case Op::fast_tanh: return Op::tanh;
    default: return op;
  }
}

Math math_of(const Graph& graph, std::span<const NodeId> roots, std::span<const DrawKind> draws) {
  Math math = Math::exact;
  for (const NodeId id : graph.nodes_for(roots)) {
    const Node& node = graph[id];
    if (node.op == Op::result && node.payload >= approximate_result) math = Math::hardware;
    if (is_operator(node.op)) math = std::max(math, info_of(node.op).math);
    if (node.op == Op::draw && node.payload < draws.size() &&
        draws[node.payload] == DrawKind::normal) {
      math = std::max(math, Math::library);
    }
  }
  return math;
}

Value canonical(Value value) {
  if (value.type == Type::f32) return ops::canonical(value.as<float>());
  return value.type == Type::f64 ? Value(ops::canonical(value.as<double>())) : value;
}

ScalarFunction scalar_function(Op op, Type operand_type) {
  ScalarFunction function = nullptr;
  with_op(op, operand_type,
          [&]<class Apply, class T>(Apply, T) { function = apply_to_bits<Apply, T>; });
  return function;
}

ScalarFunction scalar_cast(Type from, Type to) {
  return with_type(from, [&]<class From>(From) -> ScalarFunction {
    if (to == Type::boolean) return truth_of_bits<From>;
    return with_type(to, []<class To>(To) -> ScalarFunction { return convert_bits<To, From>; });
  });
}

ScalarFunction scalar_function(const Graph& graph, const Node& node) {
  const Type operand_type = graph.type(node.args[0]);
  switch (node.op) {
    case Op::cast: return scalar_cast(operand_type, node.type);
    case Op::select: return [](u64 condition, u64 a, u64 b) { return condition != 0 ? a : b; };
    case Op::lookup: return nullptr;
    default: return scalar_function(node.op, operand_type);
  }
}

}  // namespace rngcount
