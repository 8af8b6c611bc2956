// The instructions that compare and classify.
#include <cfloat>

#include "ptx/frame.hpp"
#include "support/ascii.hpp"

namespace rngcount::ptx {
namespace {

Term operand_of(Frame& at, std::size_t k, ScalarType type, u32 lane = 0) {
  const Term value = at.read(k, type, lane);
  return type == single && at.has("ftz") ? apply(Op::flush, value) : value;
}

// For sm_100 and later, nvcc turns `a - b < 0` into `a < b` if nothing else reads the difference.
// A caller that does read it may fuse a product into it.
bool may_stand_for_difference(const Frame& at) {
  const std::string_view target = at.builder.module.target;
  if (at.builder.bindings.fusing != Fusing::open_in_source ||
      std::ranges::count_if(target, is_digit) < 3)
    return false;
  return std::ranges::any_of(at.function.body, [&](const Instruction& each) {
    const auto defines = [&](const Operand& operand) {
      return operand.kind == Operand::Kind::variable && operand.number == each.operands[0].number;
    };
    return (each.opcode() == "mul" || each.opcode() == "neg") && !each.operands.empty() &&
           (defines(at.operand(1)) || defines(at.operand(2)));
  });
}

Term compared(Frame& at, ScalarType type, u32 lane) {
  if (type.kind == ScalarType::Kind::predicate) at.refuse_unknown();
  Term a = operand_of(at, 1, type, lane), b = operand_of(at, 2, type, lane);
  if (type.is_float() && type.width >= 32 && type.lanes == 1 && may_stand_for_difference(at)) {
    const Term are_finite = apply(Op::isfinite, a) && apply(Op::isfinite, b);
    a = select(are_finite, a - b, a);
    b = select(are_finite, b.like(0), b);
  }
  if (type.is_float()) {
    // Those that hold for a NaN are the opposites of those that do not.
    if (at.has("ne") || at.has("equ")) return at.has("ne") ? a < b || a > b : !(a < b || a > b);
    const Term unordered = apply(Op::isnan, a) || apply(Op::isnan, b);
    if (at.has("nan") || at.has("num")) return at.has("nan") ? unordered : !unordered;
    constexpr std::pair<std::string_view, Op> opposites[] = {{"neu", Op::equal},
                                                             {"ltu", Op::greater_equal},
                                                             {"leu", Op::greater},
                                                             {"gtu", Op::less_equal},
                                                             {"geu", Op::less}};
    for (const auto& [suffix, op] : opposites) {
      if (at.has(suffix)) return !apply(op, a, b);
    }
  }
  constexpr std::pair<std::string_view, Op> plain[] = {
      {"eq", Op::equal},         {"ne", Op::not_equal},    {"lt", Op::less},    {"lo", Op::less},
      {"le", Op::less_equal},    {"ls", Op::less_equal},   {"gt", Op::greater}, {"hi", Op::greater},
      {"ge", Op::greater_equal}, {"hs", Op::greater_equal}};
  for (const auto& [suffix, op] : plain) {
    if (at.has(suffix)) return apply(op, a, b);
  }
  at.refuse_unknown();
}

// Joins a comparison with the last operand, if the instruction says how.
Term combined(Frame& at, Term holds) {
  if (at.has("and")) return holds && at.read(3, truth);
  if (at.has("or")) return holds || at.read(3, truth);
  return at.has("xor") ? select(at.read(3, truth), !holds, holds) : holds;
}

void set_predicates(Frame& at) {
  const Term first = compared(at, at.type(), 0);
  const std::vector<Operand>& pair = at.operand(0).items;
  if (pair.size() != 2) return at.write(combined(at, first), truth);
  const Term second =
      at.builder.keep(combined(at, at.type().lanes == 2 ? compared(at, at.type(), 1) : !first));
  at.write(pair[0], combined(at, first), truth);
  at.write(pair[1], second, truth);
}

// True is 1 in a real type, and all ones in an integer type.
void set_value(Frame& at) {
  const ScalarType to = at.type(0), from = at.type(1);
  const u32 width = to.width / from.lanes;
  if (to.width > 32 || width < 16) at.refuse_unknown();
  const Term one = to.is_float() ? bits_of(at.builder.constant(1.0F), to.lane())
                                 : at.builder.constant(~0U >> (32 - width));
  Term bits = one.like(0);
  for (u32 lane = 0; lane < from.lanes; ++lane)
    bits = bits | select(combined(at, compared(at, from, lane)), one, 0) << 16 * lane;
  at.write(bits, to.as_bits());
}

Term classified(Frame& at) {
  if (!at.type().is_float()) at.refuse_unknown();
  const Term a = at.read(1, at.type());
  const Term is_tiny =
      apply(Op::fabs, a) < (a.type() == Type::f32 ? FLT_MIN : DBL_MIN) && unequal(a, 0);
  if (at.has("finite")) return apply(Op::isfinite, a);
  if (at.has("infinite")) return apply(Op::isinf, a);
  if (at.has("number")) return !apply(Op::isnan, a);
  if (at.has("notanumber")) return apply(Op::isnan, a);
  if (at.has("normal")) return apply(Op::isfinite, a) && !is_tiny;
  at.has("subnormal");
  return is_tiny;
}

}  // namespace

bool translate_comparison(Frame& at) {
  if (at.is("setp")) {
    set_predicates(at);
  } else if (at.is("set")) {
    set_value(at);
  } else if (at.is("testp")) {
    at.write(classified(at), truth);
  } else if (at.is("slct") && at.type(1).width == 32) {
    const ScalarType type = at.type().as_bits();
    at.write(select(operand_of(at, 3, at.type(1)) >= 0, at.read(1, type), at.read(2, type)), type);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
