// The intervals of the math library's functions: the correctly rounded values, widened by the
// error that CUDA documents. docs/math-errors.md lists what they assume.
#include <numbers>

#include "graph/rounded_range.hpp"

namespace rngcount {
namespace rules {
namespace {

// Every special value and every edge of a domain is at a landmark, so cutting there leaves
// stretches on which a function is either special, or NaN, or within its error throughout.
template <class T, class Visitor>
void for_each_stretch(const Interval& x, const Visitor& visit) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  static constexpr i64 landmarks[] = {
      real_rank(-infinity), real_rank<T>(-1),   -1, 0, real_rank<T>(1),
      real_rank<T>(2),      real_rank(infinity)};
  if (x.may_be_nan) visit(Stretch<T>{nan, nan});
  const auto last = static_cast<i64>(x.high);
  const i64* landmark = landmarks;
  for (auto low = static_cast<i64>(x.low); low <= last;) {
    while (*landmark < low) ++landmark;
    const i64 high = low == *landmark ? low : std::min(*landmark - 1, last);
    visit(Stretch<T>{real_at<T>(low), real_at<T>(high)});
    low = high + 1;
  }
}

bool is_zero_or_not_finite(double x) { return x == 0 || !std::isfinite(x); }

// Whether CUDA documents the exact result when this is the first argument.
bool is_special(Op op, double a) {
  switch (op) {
    case Op::erfc:
    case Op::normcdf: return !std::isfinite(a);
    case Op::log:
    case Op::log2:
    case Op::log10:
    case Op::acos:
    case Op::acosh:
    case Op::pow: return is_zero_or_not_finite(a) || a == 1;
    case Op::lgamma: return is_zero_or_not_finite(a) || a == 1 || a == 2;
    default: return is_zero_or_not_finite(a);
  }
}

// The least size within `ulps` of these sizes. Below a power of two the numbers are twice as dense,
// so an ulp of a size above it counts as two steps there.
template <class T>
Rank least_size(const Interval& sizes, int ulps) {
  if (sizes.low > infinite_rank<T>) return infinite_rank<T>;
  constexpr i64 binade = i64{1} << ops::Traits<T>::fraction;
  const auto lowered = [&](i64 size) {
    const i64 ulps_below_power = size < 2 * binade ? 0 : std::max<i64>(ulps - size % binade, 0);
    return std::max<i64>(size - ulps - ulps_below_power, 0);
  };
  const auto low = static_cast<i64>(sizes.low);
  const Rank next_power = Rank{low | (binade - 1)} + 1;
  return next_power <= sizes.high ? std::min(lowered(low), lowered(static_cast<i64>(next_power)))
                                  : lowered(low);
}

// An error in ulps never changes the sign of a result, but an absolute error may.
template <class T>
Interval widened(const Interval& x, Error error) {
  if (!x.has_numbers()) return x;
  const auto lowest = [&](const Interval& y) -> Rank {
    const Rank rank =
        y.low >= 0 ? least_size<T>(y, error.ulps) : std::max(y.low - error.ulps, ~infinite_rank<T>);
    if (error.absolute == 0) return rank;
    return real_rank(static_cast<T>(real_at<T>(rank) - error.absolute));
  };
  return {lowest(x), ~lowest(mirrored(x)), x.may_be_nan};
}

// CUDA documents the ranges of the inverse trigonometric functions.
template <class T>
Interval within_documented_range(Op op, const Interval& x) {
  const bool is_half = op == Op::asin || op == Op::atan;
  if (!is_half && op != Op::acos && op != Op::atan2) return x;
  const T most = std::numbers::pi_v<T> / (is_half ? 2 : 1);
  Interval inside = common(x, between(-most, most));
  inside.may_be_nan = x.may_be_nan;
  return inside;
}

// Without an error, every value is taken to be exact.
template <class T, class Wide>
Interval function_within(Op op, Box x, std::optional<Error> error) {
  Interval result;
  const auto add = [&](Stretch<T> a, Stretch<T> b, bool special) {
    const bool is_exact = special || !error;
    const Interval rounded = RoundedRange<T, Wide>(op, is_exact).over(a, b);
    result.include(is_exact ? rounded : widened<T>(rounded, *error));
  };
  for_each_stretch<T>(x[0], [&](Stretch<T> a) {
    const bool special = is_special(op, a.low);
    if (x.size() == 1) return add(a, {}, special);
    for_each_stretch<T>(x[1],
                        [&](Stretch<T> b) { add(a, b, special || is_zero_or_not_finite(b.low)); });
  });
  return within_documented_range<T>(op, result);
}

// An infinity may be an overflow that another library just avoids.
template <class T>
Interval padded(const Interval& x) {
  using Limits = std::numeric_limits<T>;
  if (!x.has_numbers()) return x;
  const auto moved = [&](Rank rank, double direction) {
    constexpr double share = sizeof(T) == 4 ? 0x1p-16 : 0x1p-40;
    const double end = std::clamp(real_at<T>(rank), -Limits::max(), Limits::max());
    return real_rank(static_cast<T>(end + direction * (std::abs(end) * share + Limits::min())));
  };
  return {moved(x.low, -1), moved(x.high, 1), x.may_be_nan};
}

Error error_of(Op op, Type type, Box x) {
  const Ulps ulps = info_of(op).error;
  const bool is_float = type == Type::f32;
  Error error{is_float ? ulps.of_float : ulps.of_double};
  if (op == Op::lgamma && reaches_lgamma_zeros(type, x[0]))
    error.absolute = is_float ? 0x1p-15 : 0x1p-42;
  return error;
}

}  // namespace

bool reaches_lgamma_zeros(Type type, const Interval& x) {
  return common(x, type == Type::f32 ? between(-10.001F, -2.264F) : between(-23.0001, -2.2637))
      .has_numbers();
}

Interval padded(Type type, const Interval& x) {
  return type == Type::f32 ? padded<float>(x) : padded<double>(x);
}

Interval float_function(Op op, Box x, Error error) {
  return function_within<float, double>(op, x, error);
}

Interval library_function(Op op, Type type, Box x, Tolerance tolerance) {
  const Error error = error_of(op, type, x);
  if (tolerance == Tolerance::documented) {
    return type == Type::f32 ? float_function(op, x, error)
                             : function_within<double, long double>(op, x, error);
  }
  // The padding is so wide that a double serves as the reference for doubles too.
  Interval result = padded(type, type == Type::f32 ? float_function(op, x, error)
                                                   : function_within<double, double>(op, x, error));
  // Whether pow(1, NaN) is 1 depends on the library and on the kind of NaN.
  result.may_be_nan = result.may_be_nan || std::ranges::any_of(x, &Interval::may_be_nan);
  return result;
}

}  // namespace rules

Interval range_without_error(const Operation& operation, std::span<const Interval> operands) {
  const Op op = operation.node.op;
  return operation.operand_type == Type::f32
             ? rules::function_within<float, double>(op, operands, std::nullopt)
             : rules::function_within<double, double>(op, operands, std::nullopt);
}

}  // namespace rngcount
