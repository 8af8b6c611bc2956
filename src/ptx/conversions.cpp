// The instruction `cvt`.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

Term nearest(Term value, ScalarType type) {
  if (type.width > 16) return value.to(type.width == 64 ? Type::f64 : Type::f32);
  return apply(type.kind == ScalarType::Kind::bfloat ? Op::bf16 : Op::half,
               is_real(value.type()) ? value : value.to(Type::f64));
}

// A double, rounded in that direction to a narrower type.
Term rounded(Term exact, ScalarType type, std::optional<Op> direction) {
  const Term near = nearest(exact, type);
  if (!direction || type.width == 64) return near;
  return corrected(near, (exact < near), (exact > near), type, *direction);
}

Term from_integer(Term value, ScalarType type, std::optional<Op> direction) {
  if (!direction) return nearest(value, type);
  if (size_of(value.type()) == 4) return rounded(value.to(Type::f64), type, direction);
  const Term near = nearest(value, type), back = value.like(near);
  const Term overflows = near >= (value.type() == Type::u64 ? 0x1p64 : 0x1p63);
  return corrected(near, overflows || back > value, back < value, type, *direction);
}

Term clamped(Term value, ScalarType to) {
  const u64 most = ~u64{0} >> (64 - to.width + (to.is_signed() ? 1 : 0));
  const bool is_signed = value.type() == Type::i32 || value.type() == Type::i64;
  value = value.to(integer_type(64, is_signed));
  if (is_signed) value = apply(Op::max, value, to.is_signed() ? ~most : 0);
  return is_signed && most > INT64_MAX ? value : apply(Op::min, value, most);
}

Term whole(Frame& at, Term value) {
  constexpr std::pair<std::string_view, Op> ways[] = {
      {"rni", Op::rint}, {"rzi", Op::trunc}, {"rmi", Op::floor}, {"rpi", Op::ceil}};
  for (const auto& [suffix, op] : ways) {
    // A conversion to an integer truncates by itself.
    if (at.has(suffix)) return op == Op::trunc && !at.type().is_float() ? value : apply(op, value);
  }
  return value;
}

Term converted(Frame& at, std::size_t operand, ScalarType to, ScalarType from) {
  const bool flushes = at.has("ftz"), saturates = at.has("sat");
  Term value = at.read(operand, from);
  if (flushes && from == single) value = apply(Op::flush, value);
  if (from.is_float()) value = whole(at, value);
  if (!to.is_float()) {
    if (from.is_float()) value = value.to(integer_type(to.width, to.is_signed()));
    return (from.is_float() ? to.width < 32 : saturates) ? clamped(value, to) : value;
  }
  const std::optional<Op> direction = direction_of(at);
  // The pin tells a float's arithmetic, converted, from that of the 16-bit type itself.
  if (from.is_float() && to.width == 16 && at.builder.bindings.fusing > Fusing::as_assembled)
    value = apply(Op::pin, value);
  value = from.is_float() ? rounded(value, to, direction) : from_integer(value, to, direction);
  if (flushes && to == single) value = apply(Op::flush, value);
  if (at.has("relu")) value = select(value <= 0, value.like(0), value);
  if (!saturates) return value;
  return to.width == 64 ? select(value > 0, apply(Op::fmin, value, 1), 0)
                        : apply(Op::saturate, value);
}

}  // namespace

Term corrected(Term near, Term is_above, Term is_below, ScalarType type, Op direction) {
  const Term negative = apply(Op::signbit, near), bits = bits_of(near, type);
  const Term shrinks = select(negative, is_below, is_above),
             grows = select(negative, is_above, is_below);
  const Term outwards = direction == Op::fma_down ? negative
                        : direction == Op::fma_up ? !negative
                                                  : negative.like(false);
  return real_of(select(outwards, bits + grows, bits - shrinks), type);
}

bool translate_conversion(Frame& at) {
  if (!at.is("cvt")) return false;
  const ScalarType to = at.type(0), from = at.type(1);
  if (from.lanes != 1 || to.width < 8 || from.width < 8) at.refuse_unknown();
  const auto lane = [&](std::size_t operand) { return converted(at, operand, to.lane(), from); };
  if (to.lanes == 1) {
    at.write(lane(1), to);
  } else {
    at.write(bits_of(lane(2), to.lane()) | bits_of(lane(1), to.lane()) << 16, to.as_bits());
  }
  return true;
}

}  // namespace rngcount::ptx
