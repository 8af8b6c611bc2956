// The interval of an operation's result, from those of its operands.
#include <bit>

#include "graph/rules.hpp"

namespace rngcount {
namespace rules {
namespace {

Interval truths(bool may_fail, bool may_hold) { return {may_fail ? 0 : 1, may_hold ? 1 : 0}; }

// The operand values at which a monotone operator may have an extreme or turn NaN.
struct Corners {
  void collect(Type type, const Interval& x) {
    const auto add_inner = [&](Rank rank) {
      if (x.low < rank && rank < x.high) bits[count++] = value_at(type, rank).bits;
    };
    count = 0;
    if (x.has_numbers()) bits[count++] = value_at(type, x.low).bits;
    if (x.low < x.high) bits[count++] = value_at(type, x.high).bits;
    if (x.may_be_nan) bits[count++] = converted(NAN, type).bits;
    add_inner(-1);
    add_inner(0);
    // An integer divided by 0 is 0, so the largest quotient comes from dividing by 1.
    if (!is_real(type)) add_inner(1);
  }

  std::span<const u64> all() const { return {bits.data(), count}; }

  std::array<u64, 6> bits{};
  std::size_t count = 1;
};

// An exact operator that is monotone in each operand has its extremes at the corners of a box.
Interval at_corners(const Operation& operation, Box x) {
  const Node& node = operation.node;
  std::array<Corners, 3> corners;
  for (std::size_t k = 0; k < x.size(); ++k) corners[k].collect(operation.operand_type, x[k]);
  const bool is_square = squares(node);
  Interval result;
  for (const u64 a : corners[0].all()) {
    for (const u64 b : corners[1].all()) {
      if (is_square && a != b) continue;
      for (const u64 c : corners[2].all())
        result.include(Value(node.type, operation.function(a, b, c)));
    }
  }
  return result;
}

// The whole numbers from `low` to `high`, modulo the size of the type. They still form an interval
// if all of them wrap the same number of times.
Interval wrapped(Type type, Rank low, Rank high) {
  const Interval all = whole(type);
  const u32 width = width_of(type);
  if ((low - all.low) >> width != (high - all.low) >> width) return all;
  return {rank_of(value_at(type, low)), rank_of(value_at(type, high))};
}

Interval integer_product(Type type, const Interval& a, const Interval& b, bool is_square) {
  Interval products;
  for (const Rank left : {a.low, a.high}) {
    for (const Rank right : {b.low, b.high}) {
      // Only the product of two u64 can overflow a Rank.
      if (std::min(left, right) > Rank{1} << 63) return whole(type);
      products.include({left * right, left * right});
    }
  }
  return wrapped(type, is_square ? std::max(products.low, Rank{0}) : products.low, products.high);
}

Interval integer_remainder(const Interval& a, const Interval& b) {
  if (b.is_point() && b.low != 0 && a.low / b.low == a.high / b.low) {
    return {a.low % b.low, a.high % b.low};
  }
  const Rank most = std::max({-b.low, b.high, Rank{1}}) - 1;
  return {std::clamp(a.low, -most, Rank{0}), std::clamp(a.high, Rank{0}, most)};
}

// The ends of an interval share their high bits with everything between them.
Interval bitwise(const Operation& operation, const Interval& a, const Interval& b) {
  const Type type = operation.node.type;
  struct Mask {
    u64 surely, maybe;  // the bits that are set
  };
  const auto mask_of = [&](const Interval& x) {
    const u64 bits = value_at(type, x.low).bits;
    const u64 differing = bits ^ value_at(type, x.high).bits;
    const u64 unknown = differing == 0 ? 0 : ~u64{0} >> std::countl_zero(differing);
    return Mask{bits & ~unknown, bits | unknown};
  };
  const Mask p = mask_of(a), q = mask_of(b);
  const Op op = operation.node.op;
  const Mask result = op == Op::bit_and  ? Mask{p.surely & q.surely, p.maybe & q.maybe}
                      : op == Op::bit_or ? Mask{p.surely | q.surely, p.maybe | q.maybe}
                                         : Mask{(p.surely & ~q.maybe) | (q.surely & ~p.maybe),
                                                (p.maybe | q.maybe) & ~(p.surely & q.surely)};
  // An unknown sign bit is set in the least value and clear in the greatest.
  const u64 sign = value_at(type, whole(type).low).bits & (result.surely ^ result.maybe);
  return {rank_of({type, result.surely | sign}), rank_of({type, result.maybe & ~sign})};
}

// Gives -0 the rank of +0, since the two compare equal.
Interval with_one_zero(Type type, const Interval& x) {
  if (!is_real(type) || !x.has_numbers()) return x;
  return {x.low == -1 ? 0 : x.low, x.high == -1 ? 0 : x.high, x.may_be_nan};
}

Interval comparison(const Operation& operation, Box x) {
  const Node& node = operation.node;
  const Interval a = with_one_zero(operation.operand_type, x[0]);
  const Interval b = with_one_zero(operation.operand_type, x[1]);
  const bool numbers = a.has_numbers() && b.has_numbers();
  const bool distinct = numbers && node.args[0] != node.args[1];
  const bool less = distinct && a.low < b.high;
  const bool greater = distinct && a.high > b.low;
  const bool equal = numbers && a.low <= b.high && b.low <= a.high;
  const bool unordered = a.may_be_nan || b.may_be_nan;
  switch (node.op) {
    case Op::less: return truths(unordered || greater || equal, less);
    case Op::less_equal: return truths(unordered || greater, less || equal);
    case Op::greater: return truths(unordered || less || equal, greater);
    case Op::greater_equal: return truths(unordered || less, greater || equal);
    case Op::equal: return truths(unordered || less || greater, equal);
    default: return truths(equal, unordered || less || greater);
  }
}

Interval conversion(const Operation& operation, Box x) {
  const Type from = operation.operand_type, to = operation.node.type;
  if (to == Type::boolean) return at_corners(operation, x);
  if (!is_real(from) && !is_real(to)) return wrapped(to, x[0].low, x[0].high);
  if (x[0].may_be_nan || !x[0].has_numbers()) return at_corners(operation, x);
  return rising_conversion(from, to, x[0]);
}

// CUDA does not say which sign and payload a computed NaN has. This is what an operator that
// exposes them may give when its last operand is a NaN.
Interval from_any_nan(const Operation& operation, Box x) {
  switch (operation.node.op) {
    case Op::signbit: return {0, 1};
    case Op::float_as_uint: return {infinite_rank<float> + 1, whole(Type::u32).high};
    case Op::double_as_long: return {-(Rank{1} << 52) + 1, whole(Type::i64).high};
    case Op::copysign: {
      const Interval either_sign[] = {x[0], {-1, 0}};
      return at_corners(operation, either_sign);
    }
    default: return {};
  }
}

Interval integer_rule(const Operation& operation, Box x) {
  const Node& node = operation.node;
  const Interval all = whole(node.type);
  const Interval &a = x.front(), &b = x.back();
  switch (node.op) {
    case Op::add: return wrapped(node.type, a.low + b.low, a.high + b.high);
    case Op::subtract: return wrapped(node.type, a.low - b.high, a.high - b.low);
    case Op::negate: return wrapped(node.type, -a.high, -a.low);
    case Op::multiply: return integer_product(node.type, a, b, squares(node));
    case Op::shift_left:
      if (b.low < 0 || b.high >= width_of(node.type)) return all;
      return integer_product(node.type, a, {Rank{1} << b.low, Rank{1} << b.high}, false);
    // The least signed value has no opposite.
    case Op::divide: return a.low == all.low && b.contains(-1) ? all : at_corners(operation, x);
    case Op::abs: return a.low == all.low && a.low < 0 ? all : at_corners(operation, x);
    case Op::remainder: return integer_remainder(a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bitwise(operation, a, b);
    case Op::uint_as_float:
    case Op::long_as_double: {
      // The bits of the numbers of one sign run from zero to infinity.
      const Rank sign = node.op == Op::uint_as_float ? Rank{1} << 31 : whole(Type::i64).low;
      if (a.low >= 0 && a.high <= all.high) return {a.low, a.high};
      const bool negative = a.low >= sign && a.high - sign <= all.high;
      return negative ? mirrored({a.low - sign, a.high - sign}) : all;
    }
    default: return all;
  }
}

Interval exact_rule(const Operation& operation, Box x, Shape shape) {
  const Type type = operation.operand_type;
  if (shape == Shape::monotone || std::ranges::all_of(x, &Interval::is_point)) {
    Interval result = at_corners(operation, x);
    if (x.back().may_be_nan) result.include(from_any_nan(operation, x));
    return result;
  }
  if (shape == Shape::bit_count) return {0, width_of(type)};
  if (!is_real(type)) return integer_rule(operation, x);
  switch (operation.node.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::negate:
    case Op::abs: return at_corners(operation, x);
    case Op::fmod:
    case Op::ieee_remainder: return real_remainder(operation, x);
    default: return whole(operation.node.type);
  }
}

// A zero keeps its sign, and an infinity stays one.
Interval one_place_wider(Type type, Interval x) {
  if (!x.has_numbers()) return x;
  const Interval all = whole(type);
  if (x.low != 0 && x.low > all.low && x.low < all.high) --x.low;
  if (x.high != -1 && x.high > all.low && x.high < all.high) ++x.high;
  return x;
}

}  // namespace
}  // namespace rules

Interval result_interval(const Operation& operation, std::span<const Interval> operands,
                         Tolerance tolerance) {
  const Op op = operation.node.op;
  const Interval &a = operands.front(), &b = operands.back();
  switch (op) {
    case Op::cast: return rules::conversion(operation, operands);
    case Op::less:
    case Op::less_equal:
    case Op::greater:
    case Op::greater_equal:
    case Op::equal:
    case Op::not_equal: return rules::comparison(operation, operands);
    case Op::logical_and: return {a.low & b.low, a.high & b.high};
    case Op::logical_or: return {a.low | b.low, a.high | b.high};
    case Op::logical_not: return {1 - a.high, 1 - a.low};
    case Op::unrounded: return rules::one_place_wider(operation.node.type, a);
    default: break;
  }
  if (const std::optional<Interval> quick = rules::finite_arithmetic(operation, operands))
    return *quick;
  const OpInfo& info = info_of(op);
  if (info.math == Math::exact) return rules::exact_rule(operation, operands, info.shape);
  if (info.shape == Shape::approximation) return rules::approximation(op, operands, tolerance);
  return rules::library_function(op, operation.operand_type, operands, tolerance);
}

}  // namespace rngcount
