// What the table in ops.def says about each operator and function.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "graph/arithmetic.hpp"
#include "graph/graph.hpp"

namespace rngcount {

// The types that an operator exists for. `real_and_int` is `real` in a graph; in C the last
// argument is an int, which the front end converts.
enum class Operands : u8 { number, integer, real, real_and_int, boolean, u32, i64, u64, f32, f64 };

constexpr bool accepts(Operands operands, Type type) {
  switch (operands) {
    case Operands::number: return type != Type::boolean;
    case Operands::integer: return type != Type::boolean && !is_real(type);
    case Operands::real:
    case Operands::real_and_int: return is_real(type);
    case Operands::boolean: return type == Type::boolean;
    case Operands::u32: return type == Type::u32;
    case Operands::i64: return type == Type::i64;
    case Operands::u64: return type == Type::u64;
    case Operands::f32: return type == Type::f32;
    case Operands::f64: return type == Type::f64;
  }
  return false;
}

// What the bounds may assume of an operator.
enum class Shape : u8 {
  other,  // It has a rule of its own, or else it is unbounded.
  // It never rises or never falls in each operand, while the others stay fixed and that operand
  // keeps its sign. A library function may also be NaN beyond -1, 0, 1 or 2.
  monotone,
  wave,           // It is a sine, a cosine or a tangent.
  approximation,  // It is a GPU's approximation of `ordinary_operator`.
  bit_count,      // It lies between 0 and the operand's width.
};

// How far CUDA's result may be from the correctly rounded one, in units in the last place.
struct Ulps {
  u8 of_float = 0;
  u8 of_double = 0;
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::string_view spelling;
  u8 arity;
  Operands operands;
  std::optional<Type> result;  // Empty if the result has the operands' type.
  Math math;
  Shape shape;
  Ulps error;
};

std::span<const OpInfo> op_table();
constexpr bool is_operator(Op op) { return op > Op::lookup; }
constexpr bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::divide; }
constexpr bool is_real_as_bits(Op op) {
  return op == Op::float_as_uint || op == Op::double_as_long;
}
constexpr bool is_bits_as_real(Op op) {
  return op == Op::uint_as_float || op == Op::long_as_double;
}
constexpr bool rounds_to_16_bits(Op op) { return op == Op::half || op == Op::bf16; }
const OpInfo& info_of(Op op);
std::string_view name_of(Op op);

// Whether its result depends on the math library or on the hardware.
inline bool is_inexact(Op op) { return is_operator(op) && info_of(op).math != Math::exact; }

// Whether it shows the sign or the bits of a NaN in its last operand, which CUDA leaves open.
constexpr bool shows_nan(Op op) {
  return is_real_as_bits(op) || op == Op::signbit || op == Op::copysign;
}

// The operator that an approximation approximates, and that stands in for it on a CPU. Any other
// operator gives itself.
Op ordinary_operator(Op op);

// The highest Math of any node that `roots` need. A draw of a normal is `library`.
Math math_of(const Graph& graph, std::span<const NodeId> roots,
             std::span<const DrawKind> draws = {});

// An operator as a function from the bits of its operands to the bits of its result.
using ScalarFunction = u64 (*)(u64 a, u64 b, u64 c);
ScalarFunction scalar_function(Op op, Type operand_type);
ScalarFunction scalar_cast(Type from, Type to);
// The function of any node with operands. It is null for a lookup.
ScalarFunction scalar_function(const Graph& graph, const Node& node);

inline Value converted(Value value, Type to) {
  return {to, scalar_cast(value.type, to)(value.bits, 0, 0)};
}

// The value itself or, for a NaN, the one that every back end computes.
Value canonical(Value value);

namespace detail {

template <class Apply, Operands Accepted, class Visitor>
void with_operand_type(Type type, Visitor& visit) {
  const auto offer = [&]<Type Candidate>(auto zero) {
    if constexpr (accepts(Accepted, Candidate)) {
      if (type == Candidate) visit(Apply{}, zero);
    }
  };
  offer.template operator()<Type::boolean>(u32{});
  offer.template operator()<Type::i32>(i32{});
  offer.template operator()<Type::u32>(u32{});
  offer.template operator()<Type::i64>(i64{});
  offer.template operator()<Type::u64>(u64{});
  offer.template operator()<Type::f32>(float{});
  offer.template operator()<Type::f64>(double{});
}

}  // namespace detail

// Calls `visit(ops::Apply_name{}, T{})` if `op` is an operator that accepts the type. The visitor
// is instantiated for no other pairs.
template <class Visitor>
void with_op(Op op, Type operand_type, Visitor&& visit) {
  switch (op) {
#define RNGCOUNT_OP(name, spelling, arity, operands, ...) \
  case Op::name:                                          \
    return detail::with_operand_type<ops::Apply_##name, Operands::operands>(operand_type, visit);
#include "graph/ops.def"
#undef RNGCOUNT_OP
    default: return;
  }
}

}  // namespace rngcount
