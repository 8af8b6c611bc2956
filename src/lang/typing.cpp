#include "lang/typing.hpp"

#include <algorithm>

#include "graph/ops.hpp"

namespace rngcount {
namespace {

bool is_shift(Op op) { return op == Op::shift_left || op == Op::shift_right; }

// Which overload C++ picks. Those of <cmath> take an integer as a double.
Type operand_type(const Tree& tree, const OpInfo& info, std::span<const TermId> operands) {
  if (is_shift(info.op) || info.operands == Operands::real_and_int) operands = operands.first(1);
  Type type = Type::i32;
  for (const TermId operand : operands) {
    const Type own = tree.type(operand);
    const bool as_double = !accepts(info.operands, Type::i32) && !is_real(own);
    type = common_type(type, as_double ? Type::f64 : own);
  }
  if (accepts(info.operands, type)) return type;
  Type only = Type::boolean;
  while (!accepts(info.operands, only)) only = static_cast<Type>(static_cast<int>(only) + 1);
  return only;
}

// As in CUDA, the operators of arithmetic keep a 16-bit type that all their operands have.
bool stays_narrow(const Tree& tree, Op op, std::span<const TermId> operands) {
  constexpr Op kept_by[] = {Op::add, Op::subtract, Op::multiply, Op::divide, Op::negate};
  return std::ranges::count(kept_by, op) != 0 && tree.narrow_type(operands.front()) &&
         tree.narrow_type(operands.front()) == tree.narrow_type(operands.back());
}

// Sign extension as arithmetic, which the bounds can follow: shift up, mask, and shift down.
TermId wrap(Tree& tree, TermId term, const NamedType& to) {
  const i32 size = 1 << to.narrow_bits;
  const TermId mask = tree.constant(size - 1);
  term = tree.cast(term, Type::i32);
  if (to.type == Type::u32) return tree.apply(Op::bit_and, {term, mask});
  const TermId half = tree.constant(size / 2);
  const TermId low_bits = tree.apply(Op::bit_and, {tree.apply(Op::add, {term, half}), mask});
  return tree.apply(Op::subtract, {low_bits, half});
}

}  // namespace

// The enumeration lists the types in the order of their conversion rank.
Type common_type(Type a, Type b) { return std::max({a, b, Type::i32}); }

TermId convert_to(Tree& tree, TermId term, const NamedType& to) {
  if (to.rounding) return tree.narrowed(term, *to.rounding);
  term = tree.cast(term, to.type);
  return to.narrow_bits == 0 ? term : wrap(tree, term, to);
}

TermId call(Tree& tree, const Function& function, std::vector<TermId> operands) {
  if (function.op == Op::cast) {
    return tree.cast(tree.cast(operands[0], *function.operand), *function.result);
  }
  if (rounds_to_16_bits(function.op)) {
    const TermId from = function.operand ? tree.cast(operands[0], *function.operand) : operands[0];
    const TermId term = tree.narrowed(from, function.op);
    return function.result ? tree.cast(term, *function.result) : term;
  }
  if (!function.operand && stays_narrow(tree, function.op, operands))
    return tree.apply(function.op, operands);
  const OpInfo& info = info_of(function.op);
  const Type type = function.operand ? *function.operand : operand_type(tree, info, operands);
  TermId& last = operands.back();
  if (info.operands == Operands::real_and_int) last = tree.cast(last, Type::i32);
  if (is_shift(info.op) && size_of(tree.type(last)) > size_of(type)) {
    // A count that is too large must stay so when it is narrowed.
    last = tree.apply(Op::min, {tree.cast(last, Type::u64), tree.constant(u64{64})});
  }
  for (TermId& operand : operands) operand = tree.cast(operand, type);
  // The purpose of __fadd_rn and __fmul_rn is that they never fuse.
  const bool adds = info.op == Op::add || info.op == Op::subtract;
  for (TermId& operand : operands)
    operand = function.operand && adds ? tree.apply(Op::pin, {operand}) : operand;
  TermId term = tree.apply(info.op, operands);
  if (function.operand && (adds || info.op == Op::multiply || info.op == Op::divide))
    term = tree.apply(Op::pin, {term});
  return function.result ? tree.cast(term, *function.result) : term;
}

TermId choose(Tree& tree, TermId condition, TermId a, TermId b) {
  if (tree.narrow_type(a) && tree.narrow_type(a) == tree.narrow_type(b))
    return tree.select(condition, a, b);
  const Type type =
      tree.type(a) == tree.type(b) ? tree.type(a) : common_type(tree.type(a), tree.type(b));
  a = tree.cast(a, type);
  b = tree.cast(b, type);
  return tree.select(condition, a, b);
}

}  // namespace rngcount
