// The intervals of a GPU's hardware approximations, from their documented errors and definitions,
// and from measurements where CUDA documents none. docs/math-errors.md lists what they assume.
#include <cfloat>

#include "graph/rules.hpp"

namespace rngcount {
namespace rules {
namespace {

constexpr float below_pi = 0x1.921fb4p1F;

// Beyond this, an exponential has long overflowed or underflowed. Its documented error goes on
// growing with the argument, but its measured error does not.
constexpr float largest_exponent = 128;

// The largest size of a finite number in x, or 0 if it has none.
float largest_finite(const Interval& x) {
  const Interval sizes = common(magnitudes(x), between(0.0F, FLT_MAX));
  return sizes.has_numbers() ? real_at<float>(sizes.high) : 0;
}

// The ulp covers an absolute error that is counted from the true value and not the rounded one.
Error absolute(double error) { return {1, error}; }

// The results of a function whose error is `inside` within `middle`, and `outside(part)` elsewhere.
template <class Outside>
Interval in_three_parts(Op op, const Interval& x, const Interval& middle, Error inside,
                        const Outside& outside) {
  Interval result{.may_be_nan = x.may_be_nan};
  const auto add = [&](const Interval& part, Error error) {
    if (part.has_numbers())
      result.include(float_function(ordinary_operator(op), {&part, 1}, error));
  };
  add(common(x, middle), inside);
  for (const Interval& part : {Interval{x.low, std::min(x.high, middle.low - 1)},
                               Interval{std::max(x.low, middle.high + 1), x.high}})
    add(part, outside(part));
  return result;
}

Interval logarithm(Op op, const Interval& x) {
  constexpr double of_log = 3.589e-7;  // 2^-21.41
  const double near_one = op == Op::fast_log ? of_log : op == Op::fast_log2 ? 0x1p-22 : 0x1p-24;
  return in_three_parts(op, x, between(0.5F, 2.0F), absolute(near_one),
                        [&](const Interval&) { return Error{info_of(op).error.of_float}; });
}

Interval exponential(Op op, const Interval& x) {
  const double ulps_per_unit = op == Op::fast_exp ? 1.173 : 2.97;
  const auto growth =
      static_cast<int>(ulps_per_unit * std::min(largest_finite(x), largest_exponent));
  return float_function(ordinary_operator(op), {&x, 1}, {info_of(op).error.of_float + growth});
}

// Beyond pi the error is measured. It grows with x, because the hardware rounds x / 2 pi to a
// float.
Interval wave(Op op, const Interval& x) {
  constexpr double of_sin = 3.589e-7, of_cos = 4.181e-7;  // 2^-21.41 and 2^-21.19
  constexpr float largest = 1 + 0x1p-20F;
  const Interval values = in_three_parts(
      op, x, between(-below_pi, below_pi),
      absolute(ordinary_operator(op) == Op::sin ? of_sin : of_cos),
      [](const Interval& part) { return absolute(0x1p-20 + 0x1p-21 * largest_finite(part)); });
  Interval result = common(values, between(-largest, largest));
  result.may_be_nan = values.may_be_nan;
  return result;
}

// The hardware multiplies by the reciprocal, which is zero for the largest finite divisors. The
// true quotient stays possible there, since a compiler may work it out from a constant divisor.
Interval quotient(const Interval& a, const Interval& b) {
  const Interval operands[] = {a, b};
  Interval result = float_function(Op::divide, operands, {info_of(Op::fast_divide).error.of_float});
  if (largest_finite(b) > 0x1p126F) {
    if (common(a, between(-FLT_MAX, FLT_MAX)).has_numbers()) result.include({-1, 0});
    result.may_be_nan = result.may_be_nan || magnitudes(a).contains(infinite_rank<float>);
  }
  return result;
}

Interval tangent(const Interval& x) {
  Interval result = quotient(wave(Op::fast_sin, x), wave(Op::fast_cos, x));
  // A denormal result is flushed to the zero of its sign.
  const Interval denormals{1, real_rank(FLT_MIN) - 1};
  if (common(result, denormals).has_numbers()) result.include({0, 0});
  if (common(result, mirrored(denormals)).has_numbers()) result.include({-1, -1});
  return result;
}

// CUDA defines this as exp2f(b * __log2f(a)).
Interval power(const Interval& a, const Interval& b) {
  static const Operation multiply{
      {Op::multiply, Type::f32, 2, {0, 1}}, Type::f32, scalar_function(Op::multiply, Type::f32)};
  const Interval factors[] = {b, logarithm(Op::fast_log2, a)};
  const Interval exponent = result_interval(multiply, factors);
  return library_function(Op::exp2, Type::f32, {&exponent, 1}, Tolerance::documented);
}

// The results of a function that errs by at most this share, which is counted in ulps.
Interval within_share(Op op, Type type, const Interval& x, double share) {
  Interval result = library_function(ordinary_operator(op), type, {&x, 1}, Tolerance::documented);
  if (!result.has_numbers()) return result;
  const auto ulps = static_cast<Rank>(share * (type == Type::f32 ? 0x1p24 : 0x1p53)) * 2;
  const Interval all = whole(type);
  // The error changes no sign, and leaves the result of a zero or an infinity as it is.
  if (x.is_point() && (x.low == 0 || x.low == -1 || x.low == all.low || x.low == all.high))
    return result;
  result.low = std::max(result.low - ulps, result.low >= 0 ? 0 : all.low);
  result.high = std::min(result.high + ulps, result.high < 0 ? -1 : all.high);
  return result;
}

// The hardware reads and writes only the high word of a double, and flushes denormals.
Interval of_high_word(Op op, const Interval& x) {
  static const Operation flush{
      {Op::flush, Type::f64, 1}, Type::f64, scalar_function(Op::flush, Type::f64)};
  const Interval results = within_share(op, Type::f64, result_interval(flush, {&x, 1}), 0x1p-18);
  Interval result = result_interval(flush, {&results, 1});
  // A NaN whose payload is all in the low word is taken for an infinity.
  if (x.may_be_nan) result.include({-1, 0});
  return result;
}

Interval on_gpu(Op op, Box x) {
  switch (op) {
    case Op::fast_exp2:
    case Op::fast_reciprocal:
    case Op::fast_sqrt:
    case Op::fast_rsqrt:
    case Op::full_divide:
      return float_function(ordinary_operator(op), x, {info_of(op).error.of_float});
    case Op::fast_tanh: return within_share(op, Type::f32, x[0], 0x1p-11);
    case Op::rough_reciprocal:
    case Op::rough_rsqrt: return of_high_word(op, x[0]);
    default: break;
  }
  switch (ordinary_operator(op)) {
    case Op::log:
    case Op::log2:
    case Op::log10: return logarithm(op, x[0]);
    case Op::exp:
    case Op::exp10: return exponential(op, x[0]);
    case Op::sin:
    case Op::cos: return wave(op, x[0]);
    case Op::tan: return tangent(x[0]);
    case Op::pow: return power(x[0], x[1]);
    case Op::divide: return quotient(x[0], x[1]);
    default: return whole(Type::f32);
  }
}

}  // namespace

Interval approximation(Op op, Box x, Tolerance tolerance) {
  if (tolerance == Tolerance::documented) return on_gpu(op, x);
  const Type type = info_of(op).operands == Operands::f64 ? Type::f64 : Type::f32;
  Interval result = padded(type, on_gpu(op, x));
  result.include(library_function(ordinary_operator(op), type, x, tolerance));
  return result;
}

}  // namespace rules

bool rests_on_measurement(const Operation& operation, std::span<const Interval> operands) {
  using namespace rules;
  switch (operation.node.op) {
    case Op::fast_sin:
    case Op::fast_cos:
    case Op::fast_tan:
    case Op::normal_sin:
    case Op::normal_cos: return largest_finite(operands[0]) > below_pi;
    case Op::fast_exp:
    case Op::fast_exp10: return largest_finite(operands[0]) > largest_exponent;
    case Op::fast_divide:
      return common(magnitudes(operands[1]), {1, real_rank(FLT_MIN) - 1}).has_numbers();
    case Op::rough_reciprocal:
    case Op::rough_rsqrt: return true;
    case Op::lgamma: return reaches_lgamma_zeros(operation.operand_type, operands[0]);
    default: return false;
  }
}

}  // namespace rngcount
