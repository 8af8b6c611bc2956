// The instructions that count, extract and rearrange bits.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

// So many ones, from the lowest bit up, in the type of `like`.
Term ones(Term like, Term count) { return ~(~like.like(0) << count); }

Term leading_zeros(Term a) {
  return size_of(a.type()) == 8 ? apply(Op::clzll, a.to(Type::u64))
                                : apply(Op::clz, a.to(Type::u32));
}

Term reversed(Term a) {
  if (a.type() == Type::u32) return apply(Op::brev, a);
  return a.like(apply(Op::brev, a.to(Type::u32))) << 32 | apply(Op::brev, (a >> 32).to(Type::u32));
}

Term field(Frame& at, ScalarType type) {
  const Term a = at.read(1, type), start = at.read(2, word) & 0xff,
             length = at.read(3, word) & 0xff;
  if (!type.is_signed()) return a >> start & ones(a, length);
  const Term spare = length.like(type.width) - apply(Op::min, length, type.width);
  return select(equal(length, 0), a.like(0), a >> start << spare >> spare);
}

Term with_field(Frame& at, ScalarType type) {
  const Term inserted = at.read(1, type), start = at.read(3, word) & 0xff;
  const Term mask = ones(inserted, at.read(4, word) & 0xff) << start;
  return (at.read(2, type) & ~mask) | (inserted << start & mask);
}

Term top_bit(Frame& at, ScalarType type) {
  Term a = at.read(1, type);
  if (type.is_signed()) a = a ^ a >> (type.width - 1);
  const Term zeros = leading_zeros(a);
  return select(unequal(a, 0), at.has("shiftamt") ? zeros : zeros.like(type.width - 1) - zeros, -1);
}

// The two operands as the low and the high half of 64 bits.
Term joined(Frame& at) { return at.read(2, word).to(Type::u64) << 32 | at.read(1, word); }

Term permuted(Frame& at) {
  const Term bytes = joined(at), selectors = at.read(3, word);
  Term result = selectors.like(0);
  for (u32 k = 0; k < 4; ++k) {
    const Term selector = selectors >> 4 * k,
               byte = (bytes >> (selector & 7) * 8).to(Type::u32) & 0xff;
    result = result | select(equal(selector & 8, 0), byte, (byte >> 7) * 0xff) << 8 * k;
  }
  return result;
}

Term funnel_shifted(Frame& at) {
  const Term low = at.read(1, word), high = at.read(2, word), given = at.read(3, word);
  const Term count = at.has("wrap") ? given & 31 : (at.has("clamp"), apply(Op::min, given, 32));
  const Term rest = count.like(32) - count;
  return at.has("l") ? high << count | low >> rest : (at.has("r"), low >> count | high << rest);
}

// The last operand is the table of a function of three bits.
Term three_way_logic(Frame& at) {
  const u64 table = at.operand(4).number;
  Term result = at.builder.constant(0U);
  for (u32 row = 0; row < 8; ++row) {
    const auto in = [&](std::size_t k) {
      return (row >> (3 - k) & 1) != 0 ? at.read(k, word) : ~at.read(k, word);
    };
    if ((table >> row & 1) != 0) result = result | (in(1) & in(2) & in(3));
  }
  return result;
}

}  // namespace

bool translate_bit_field(Frame& at) {
  if (at.instruction->types().empty() || at.type().is_float() || at.type().width < 32) return false;
  const ScalarType type = at.type();
  if (at.is("popc")) {
    at.write(apply(type.width == 64 ? Op::popcll : Op::popc, at.read(1, type.as_bits())), word);
  } else if (at.is("clz")) {
    at.write(leading_zeros(at.read(1, type)), word);
  } else if (at.is("bfind")) {
    at.write(top_bit(at, type), word);
  } else if (at.is("brev")) {
    at.write(reversed(at.read(1, type.as_bits())), type);
  } else if (at.is("bfe") || at.is("bfi")) {
    at.write(at.is("bfe") ? field(at, type) : with_field(at, type), type);
  } else if (at.is("prmt") || at.is("shf")) {
    at.write(at.is("prmt") ? permuted(at) : funnel_shifted(at), word);
  } else if (at.is("lop3")) {
    at.write(three_way_logic(at), word);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
