// The arithmetic and logic of integers.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

Term high_product(Term a, Term b, ScalarType type) {
  if (type.width < 32) return a * b >> type.width;
  if (type.width == 32) {
    return type.is_signed() ? (a.to(Type::i64) * b >> 32).to(Type::i32) : apply(Op::umulhi, a, b);
  }
  const Term high = apply(Op::umul64hi, a.to(Type::u64), b).to(a.type());
  // Read as unsigned, a negative factor is 2^64 too large.
  return type.is_signed() ? high - (a >> 63 & b) - (b >> 63 & a) : high;
}

// Widens the type if the instruction does.
Term product(Frame& at, ScalarType& type) {
  Term a = at.read(1, type), b = at.read(2, type);
  if (at.instruction->opcode().ends_with("24")) {
    const ScalarType low{type.kind, 24};
    const Term all = extended(a, low).to(Type::i64) * extended(b, low);
    return a.like(at.has("lo") ? all : (at.has("hi"), all >> 16));
  }
  if (at.has("hi")) return high_product(a, b, type);
  if (type.width < 64 && at.has("wide")) {
    type.width *= 2;
    a = a.to(integer_type(type.width, type.is_signed()));
  }
  at.has("lo");
  return a * b;
}

// Adds or subtracts, with a carry in and out where the instruction has them. After a subtraction
// the flag is set if nothing was borrowed, and nvcc's own 128-bit division reads it with `addc`.
void write_sum(Frame& at, Term a, Term b, ScalarType type) {
  Builder& builder = at.builder;
  const bool subtracts = at.instruction->opcode().starts_with("sub");
  const Op op = subtracts ? Op::subtract : Op::add;
  if (type.width == 32 && type.is_signed() && at.has("sat")) {
    const Term exact = apply(op, a.to(Type::i64), b);
    return at.write(apply(Op::max, apply(Op::min, exact, INT32_MAX), INT32_MIN), type);
  }
  const bool takes_carry = at.instruction->opcode().ends_with('c');
  const Term partial = apply(op, a, b), flag = builder.value_of(at.carry);
  Term sum = takes_carry ? apply(op, partial, subtracts ? !flag : flag) : partial;
  if (type.width >= 32 && at.has("cc")) {
    const auto wraps = [&](Term before, Term after) {
      return apply(subtracts ? Op::less : Op::greater, before.to(integer_type(type.width, false)),
                   after);
    };
    sum = builder.keep(sum);
    const Term wrapped = wraps(a, partial) || wraps(partial, sum);
    builder.assign(at.carry, subtracts ? !wrapped : wrapped);
  }
  at.write(sum, type);
}

bool translate_logic(Frame& at, ScalarType type) {
  const bool is_truth = type.kind == ScalarType::Kind::predicate;
  const std::pair<std::string_view, Op> binary[] = {
      {"and", is_truth ? Op::logical_and : Op::bit_and},
      {"or", is_truth ? Op::logical_or : Op::bit_or},
      {"xor", Op::bit_xor}};
  for (const auto& [opcode, op] : binary) {
    if (!at.is(opcode)) continue;
    const Term a = at.read(1, type), b = at.read(2, type);
    at.write(is_truth && op == Op::bit_xor ? select(a, !b, b) : apply(op, a, b), type);
    return true;
  }
  if (at.is("not")) at.write(is_truth ? !at.read(1, type) : ~at.read(1, type), type);
  return at.is("not");
}

}  // namespace

bool translate_integer(Frame& at) {
  if (at.instruction->types().size() != 1 || at.type().is_float()) return false;
  ScalarType type = at.type();
  if (translate_logic(at, type)) return true;
  if (type.kind == ScalarType::Kind::predicate) return false;
  const auto in = [&](std::size_t k) { return at.read(k, type); };
  if (at.is("add") || at.is("addc") || at.is("sub") || at.is("subc")) {
    write_sum(at, in(1), in(2), type);
  } else if (at.is("mul") || at.is("mul24")) {
    const Term result = product(at, type);
    at.write(result, type);
  } else if (at.is("mad") || at.is("madc") || at.is("mad24")) {
    const Term result = product(at, type);
    write_sum(at, result, in(3), type);
  } else if (at.is("div") || at.is("rem")) {
    at.builder.check(equal(in(2), 0), at.place() + " divides an integer by zero");
    at.write(apply(at.is("div") ? Op::divide : Op::remainder, in(1), in(2)), type);
  } else if (at.is("min") || at.is("max")) {
    const Term result = apply(at.is("min") ? Op::min : Op::max, in(1), in(2));
    at.write(at.has("relu") ? apply(Op::max, result, 0) : result, type);
  } else if (at.is("neg") || at.is("abs")) {
    at.write(apply(at.is("neg") ? Op::negate : Op::abs, in(1)), type);
  } else if (at.is("sad")) {
    at.write(apply(Op::max, in(1), in(2)) - apply(Op::min, in(1), in(2)) + in(3), type);
  } else if (at.is("shl") || at.is("shr")) {
    at.write(apply(at.is("shl") ? Op::shift_left : Op::shift_right, in(1), at.read(2, {})), type);
  } else if (at.is("cnot")) {
    at.write(equal(in(1), 0).to(Type::u32), type);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
