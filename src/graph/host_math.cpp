// The math functions on the host: those that only CUDA's library has, and the reference for all.
#include <boost/math/special_functions/cos_pi.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/sin_pi.hpp>
#include <numbers>
#include <stdexcept>

#include "graph/arithmetic.hpp"
#include "graph/reference.hpp"

namespace rngcount {
namespace {

namespace policies = boost::math::policies;
using Quiet = policies::policy<policies::overflow_error<policies::ignore_error>,
                               policies::promote_double<false>>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
T sine_of_half_turns(T x) {
  if (!std::isfinite(x)) return not_a_number;
  if (x == std::trunc(x)) return std::copysign(T{0}, x);
  return boost::math::sin_pi(std::fmod(x, T{2}), Quiet{});
}

template <class T>
T cosine_of_half_turns(T x) {
  if (!std::isfinite(x)) return not_a_number;
  // Adding zero turns -0 into the +0 that CUDA gives.
  return boost::math::cos_pi(std::fmod(x, T{2}), Quiet{}) + T{0};
}

template <class T>
T inverse_erf(T x) {
  if (x == 0) return x;
  if (std::abs(x) == 1) return x * infinity;
  return std::abs(x) < 1 ? boost::math::erf_inv(x, Quiet{}) : not_a_number;
}

template <class T>
T inverse_erfc(T x) {
  if (x == 0 || x == 2) return (1 - x) * infinity;
  return x > 0 && x < 2 ? boost::math::erfc_inv(x, Quiet{}) : not_a_number;
}

// This keeps negative bases from the library, because glibc's powl(-inf, -2^63) is wrongly +inf.
template <class T>
T power(T base, T exponent) {
  if (!std::signbit(base)) return std::pow(base, exponent);
  if (base < 0 && std::isfinite(base) && exponent != std::trunc(exponent)) return not_a_number;
  const T size = std::pow(-base, exponent);
  return std::abs(std::fmod(exponent, T{2})) == 1 ? -size : size;
}

// Far in the tail, erfc magnifies the rounding of its argument a thousandfold. A double result
// hides that if the work is done in long double.
double normal_cdf(double x) {
  return static_cast<double>(std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2);
}

// A long double result needs a correction for what the argument lost in rounding.
long double normal_cdf(long double x) {
  constexpr long double scale = std::numbers::sqrt2_v<long double> / 2;
  const long double z = -x * scale;
  if (!(z > 0.5 && z < 30)) return std::erfc(z) / 2;
  static const long double scale_lost = std::fma(-scale, scale, 0.5L) * scale;
  const long double lost = std::fma(-x, scale, -z) - x * scale_lost;
  return std::erfc(z) / 2 - lost * std::exp(-z * z) * std::numbers::inv_sqrtpi_v<long double>;
}

template <class T>
T inverse_normal_cdf(T x) {
  return T{0} - std::numbers::sqrt2_v<T> * inverse_erfc(2 * x);
}

}  // namespace

template <class Wide>
Wide reference(Op op, Wide a, Wide b) {
  constexpr bool is_double = std::is_same_v<Wide, double>;
  int sign = 0;
  switch (op) {
    case Op::divide: return a / b;
    case Op::reciprocal: return 1 / a;
    case Op::sqrt: return std::sqrt(a);
    case Op::log: return std::log(a);
    case Op::log2: return std::log2(a);
    case Op::log10: return std::log10(a);
    case Op::log1p: return std::log1p(a);
    case Op::exp: return std::exp(a);
    case Op::exp2: return std::exp2(a);
    case Op::exp10: return is_double ? ::exp10(a) : ::exp10l(a);
    case Op::expm1: return std::expm1(a);
    case Op::pow: return power(a, b);
    case Op::cbrt: return std::cbrt(a);
    case Op::rsqrt: return 1 / std::sqrt(a);
    case Op::hypot: return std::hypot(a, b);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::sinpi: return sine_of_half_turns(a);
    case Op::cospi: return cosine_of_half_turns(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::asinh: return std::asinh(a);
    case Op::acosh: return std::acosh(a);
    case Op::atanh: return std::atanh(a);
    case Op::erf: return std::erf(a);
    case Op::erfc: return std::erfc(a);
    case Op::erfinv: return inverse_erf(a);
    case Op::erfcinv: return inverse_erfc(a);
    case Op::normcdf: return normal_cdf(a);
    case Op::normcdfinv: return inverse_normal_cdf(a);
    case Op::lgamma: return is_double ? ::lgamma_r(a, &sign) : ::lgammal_r(a, &sign);
    case Op::tgamma: return std::tgamma(a);
    default: throw std::logic_error("a library function has no reference");
  }
}

template double reference(Op, double, double);
template long double reference(Op, long double, long double);

long double digamma(long double x) { return boost::math::digamma(x, Quiet{}); }

double ops::rsqrt(double x) { return reference(Op::rsqrt, x); }
double ops::sinpi(double x) { return sine_of_half_turns(x); }
double ops::cospi(double x) { return cosine_of_half_turns(x); }
double ops::erfinv(double x) { return inverse_erf(x); }
double ops::erfcinv(double x) { return inverse_erfc(x); }
double ops::normcdf(double x) { return normal_cdf(x); }
double ops::normcdfinv(double x) { return inverse_normal_cdf(x); }
double ops::lgamma(double x) { return reference(Op::lgamma, x); }

}  // namespace rngcount
