// The arithmetic of floats, doubles and the 16-bit types.
#include "graph/fusing.hpp"
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

// One lane of an instruction.
class Lane {
 public:
  Lane(Frame& at, u32 lane)
      : at_(at),
        lane_(lane),
        type_(at.type().lane()),
        format_(type_.width != 16                        ? fusing::Format()
                : type_.kind == ScalarType::Kind::bfloat ? Op::bf16
                                                         : Op::half),
        // An approximation is not told apart from one that flushes the denormals of 16 bits.
        flushes_((type_.width == 32 || at.instruction->has("approx")) && at.has("ftz")) {}

  std::optional<Term> result() {
    std::optional<Term> value =
        at_.has("approx") || at_.has("full") ? approximation() : arithmetic();
    if (!value) return std::nullopt;
    if (flushes_) value = apply(Op::flush, *value);
    if (type_.width < 64 && at_.has("sat")) value = apply(Op::saturate, *value);
    if (at_.has("relu")) value = select(*value <= 0, value->like(0), *value);
    return value;
  }

 private:
  Term in(std::size_t k) {
    const Term value = at_.read(k, at_.type(), lane_);
    return flushes_ ? apply(Op::flush, value) : value;
  }

  Term narrowed(Term value) const { return format_ ? apply(*format_, value) : value; }

  // Marks a value that no compiler may fuse through.
  Term pinned_if_rounded(Term value) {
    const Fusing fusing = at_.builder.bindings.fusing;
    const bool pins = fusing == Fusing::open_in_ptx ||
                      (fusing == Fusing::open_in_source && at_.instruction->is_inline_asm);
    return at_.has("rn") && pins ? apply(Op::pin, value) : value;
  }

  Term fused(Term a, Term b, Term c) {
    return {a.graph, fusing::fused_sum(*a.graph, format_, {a.id}, b.id, {c.id})};
  }

  Term product(Term a, Term b) {
    if (std::ranges::any_of(at_.fused,
                            [&](const auto& sum) { return sum.second.product == at_.position; }))
      at_.factors[{at_.position, lane_}] = {at_.builder.keep(a), at_.builder.keep(b)};
    return pinned_if_rounded(narrowed(a * b));
  }

  Term sum() {
    const bool subtracts = at_.is("sub");
    const auto contraction = at_.fused.find(at_.position);
    if (contraction == at_.fused.end())
      return narrowed(apply(subtracts ? Op::subtract : Op::add, pinned_if_rounded(in(1)),
                            pinned_if_rounded(in(2))));
    const auto [its_product, side, negated] = contraction->second;
    const auto [a, b] = at_.factors.at({its_product, lane_});
    const auto flushed = [&](Term factor) { return flushes_ ? apply(Op::flush, factor) : factor; };
    const Term addend = in(3 - side);
    return fused(flushed(negated != (subtracts && side == 2) ? -a : a), flushed(b),
                 subtracts && side == 1 ? -addend : addend);
  }

  std::optional<Term> directed(Op direction) {
    if (format_) return std::nullopt;
    if (at_.is("fma") || at_.is("mad")) return apply(direction, in(1), in(2), in(3));
    if (at_.is("add") || at_.is("sub"))
      return apply(direction, in(1), 1, at_.is("add") ? in(2) : -in(2));
    // This is the zero that leaves the sign of either zero as it is.
    if (at_.is("mul"))
      return apply(direction, in(1), in(2), direction == Op::fma_down ? 0.0 : -0.0);
    if (!at_.is("div") && !at_.is("rcp") && !at_.is("sqrt")) return std::nullopt;
    // The sign of a - near * b tells the side on which the nearest value lies. Rounded away from
    // zero, it cannot underflow.
    const Term a = at_.is("rcp") ? in(1).like(1) : in(1);
    const Term near = at_.is("sqrt") ? apply(Op::sqrt, a) : a / in(at_.is("div") ? 2 : 1);
    const Term b = at_.is("sqrt") ? near : in(at_.is("div") ? 2 : 1);
    const Term size = apply(Op::fabs, b), dividend = select(b < 0, -a, a);
    return corrected(near, apply(Op::fma_down, -near, size, dividend) < 0,
                     apply(Op::fma_up, -near, size, dividend) > 0, type_, direction);
  }

  std::optional<Term> arithmetic() {
    if (const std::optional<Op> direction = direction_of(at_)) return directed(*direction);
    if (at_.is("add") || at_.is("sub")) return sum();
    if (at_.is("mul")) return product(in(1), in(2));
    if (at_.is("fma") || at_.is("mad")) return fused(in(1), in(2), in(3));
    if (at_.is("div")) return narrowed(in(1) / in(2));
    if (at_.is("rcp") || at_.is("sqrt"))
      return narrowed(apply(at_.is("rcp") ? Op::reciprocal : Op::sqrt, in(1)));
    if (at_.is("neg") || at_.is("abs")) return apply(at_.is("neg") ? Op::negate : Op::fabs, in(1));
    if (at_.is("copysign")) return apply(Op::copysign, in(2), in(1));
    if ((!at_.is("min") && !at_.is("max")) || at_.instruction->operands.size() != 3)
      return std::nullopt;
    const Term result = apply(at_.is("min") ? Op::fmin : Op::fmax, in(1), in(2));
    if (!at_.has("NaN")) return result;
    return select(apply(Op::isnan, in(1)) || apply(Op::isnan, in(2)), result.like(NAN), result);
  }

  std::optional<Term> approximation() {
    if (type_.width == 64) {
      if (at_.is("rcp") && flushes_) return apply(Op::rough_reciprocal, in(1));
      if (at_.is("rsqrt")) return apply(flushes_ ? Op::rough_rsqrt : Op::rsqrt, in(1));
      return std::nullopt;
    }
    if (at_.is("div")) {
      if (at_.has("full")) return apply(Op::full_divide, in(1), in(2));
      if (!flushes_ || at_.builder.bindings.fusing != Fusing::as_assembled)
        return apply(Op::fast_divide, in(1), in(2));
      // ptxas makes this a product, which may then fuse.
      const bool is_literal = at_.operand(2).kind != Operand::Kind::variable;
      return product(
          in(1), apply(Op::flush, apply(is_literal ? Op::reciprocal : Op::fast_reciprocal, in(2))));
    }
    constexpr std::pair<std::string_view, Op> functions[] = {
        {"ex2", Op::fast_exp2},    {"lg2", Op::fast_log2},       {"sin", Op::fast_sin},
        {"cos", Op::fast_cos},     {"rcp", Op::fast_reciprocal}, {"sqrt", Op::fast_sqrt},
        {"rsqrt", Op::fast_rsqrt}, {"tanh", Op::fast_tanh}};
    for (const auto& [opcode, op] : functions) {
      // The approximations of the 16-bit types have other bits, which no operator gives.
      if (at_.is(opcode) && !format_) return apply(op, in(1));
    }
    return std::nullopt;
  }

  Frame& at_;
  u32 lane_;
  ScalarType type_;
  fusing::Format format_;
  bool flushes_;
};

}  // namespace

std::optional<Op> direction_of(Frame& at) {
  at.has("rn");
  if (at.has("rm")) return Op::fma_down;
  if (at.has("rp")) return Op::fma_up;
  return at.has("rz") ? std::optional(Op::fma_to_zero) : std::nullopt;
}

bool translate_real(Frame& at) {
  if (at.instruction->types().size() != 1 || !at.type().is_float()) return false;
  const ScalarType type = at.type();
  const std::optional<Term> low = Lane(at, 0).result();
  if (!low) return false;
  if (type.lanes == 1) {
    at.write(*low, type);
  } else {
    at.write(bits_of(*low, type.lane()) | bits_of(Lane(at, 1).result().value(), type.lane()) << 16,
             type.as_bits());
  }
  return true;
}

}  // namespace rngcount::ptx
