// The instructions on small integers and 8-bit floats that lie side by side in one register.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

using enum ScalarType::Kind;

constexpr ScalarType half{real, 16}, half_pair{real, 32, 2};

Term lane_of(Frame& at, std::size_t operand, u32 lane, ScalarType type) {
  return extended(at.read(operand, word) >> type.width * lane, type);
}

Term of_pairs(Frame& at, Op op, ScalarType type) {
  const auto lane = [&](u32 k) {
    const Term result = apply(op, lane_of(at, 1, k, type), lane_of(at, 2, k, type));
    return (at.has("relu") ? apply(Op::max, result, 0) : result).to(Type::u32) & 0xffff;
  };
  return lane(0) | lane(1) << 16;
}

// Gives the four distances, or else their sum with the last operand.
Term byte_distances(Frame& at) {
  const bool sums = at.has("add");
  Term result = sums ? at.read(3, word) : at.builder.constant(0U);
  for (u32 k = 0; k < 4; ++k) {
    const Term a = lane_of(at, 1, k, {at.type(1).kind, 8}).to(Type::i32);
    const Term distance = apply(Op::abs, a - lane_of(at, 2, k, {at.type(2).kind, 8}));
    result = result + (sums ? distance : (distance & 0xff) << 8 * k);
  }
  return result;
}

// The first operand has this many lanes, and each is multiplied by a byte of the second.
Term dot_product(Frame& at, u32 lanes) {
  const u32 first_byte = lanes == 2 && !at.has("lo") && at.has("hi") ? 2 : 0;
  Term sum = at.read(3, word);
  for (u32 k = 0; k < lanes; ++k) {
    sum = sum + lane_of(at, 1, k, {at.type(0).kind, 32 / lanes}) *
                    lane_of(at, 2, first_byte + k, {at.type(1).kind, 8});
  }
  return sum;
}

struct TinyFloat {
  std::string_view name;
  u32 fraction_bits, bias;
  float largest;
};
constexpr TinyFloat tiny_floats[] = {{"e4m3x2", 3, 7, 448}, {"e5m2x2", 2, 15, 57344}};

// Rounds to the nearest finite value.
Term tiny_bits(Term value, const TinyFloat& type) {
  const u32 dropped = 23 - type.fraction_bits;
  const Term size = apply(Op::fmin, apply(Op::fabs, value), type.largest);
  const Term bits = apply(Op::float_as_uint, size);
  const Term normal = ((bits + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1)) >> dropped) -
                      ((127 - type.bias) << type.fraction_bits);
  const Term units = size * (1U << (type.bias - 1 + type.fraction_bits));
  const Term magnitude =
      select(units < (1U << type.fraction_bits), apply(Op::rint, units).to(Type::u32), normal);
  return select(!apply(Op::isnan, value), magnitude | (apply(Op::float_as_uint, value) >> 31 << 7),
                0x7f);
}

// The byte's fields are moved to where a half has them, and the difference in bias is made up.
Term tiny_value(Term byte, const TinyFloat& type) {
  const Term moved = (byte & 0x80) << 8 | (byte & 0x7f) << (10 - type.fraction_bits);
  return select(unequal(byte & 0x7f, 0x7f), real_of(moved, half) * (1U << (15 - type.bias)), NAN);
}

void convert_tiny(Frame& at, const TinyFloat& type) {
  const bool widens = at.instruction->words.back() == type.name;
  const ScalarType other = at.type();
  const bool is_known =
      widens ? other == half_pair : at.has("satfinite") && other.kind == real && other.width == 32;
  if (!at.has("rn") || !is_known) at.refuse_unknown();
  const auto lane = [&](u32 k) {
    Term value = widens             ? tiny_value(lane_of(at, 1, k, {bits, 8}), type)
                 : other.lanes == 2 ? at.read(1, other, k)
                                    : at.read(2 - k, other);
    if (at.has("relu")) value = select(value <= 0, value.like(0), value);
    return widens ? bits_of(value, half) << 16 * k : tiny_bits(value, type) << 8 * k;
  };
  at.write(lane(0) | lane(1), {bits, widens ? 32U : 16U});
}

}  // namespace

bool translate_packed(Frame& at) {
  for (const TinyFloat& type : tiny_floats) {
    if (!at.is("cvt") || !at.has(type.name)) continue;
    convert_tiny(at, type);
    return true;
  }
  if (at.is("dp4a") || at.is("dp2a")) {
    at.write(dot_product(at, at.is("dp4a") ? 4 : 2), word);
  } else if (at.is("vabsdiff4")) {
    at.write(byte_distances(at), word);
  } else if ((at.is("add") || at.is("min") || at.is("max")) &&
             (at.has("u16x2") || at.has("s16x2"))) {
    const Op op = at.is("add") ? Op::add : at.is("min") ? Op::min : Op::max;
    at.write(of_pairs(at, op, {at.has("s16x2") ? signed_integer : unsigned_integer, 16}), word);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
