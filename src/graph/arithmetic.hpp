// The scalar semantics of the language, for the host and for NVRTC: C's, with one fixed result
// wherever C has none. Branch-free where it can be, so that loops over it vectorise.
#pragma once

#ifndef __CUDACC_RTC__
// Unlike <cmath>, this puts the float overloads in the global namespace, where CUDA has them.
#include <math.h>  // NOLINT(modernize-deprecated-headers)
#endif

#include "graph/narrow.hpp"
#include "graph/ptx_arithmetic.hpp"
#include "support/portable.hpp"

namespace rngcount {

// What a result depends on besides its operands. Each depends on more than the one before.
enum class Math : u8 { exact, library, hardware };

}  // namespace rngcount

namespace rngcount::ops {

#ifndef __CUDACC__
// host_math.cpp defines these, because the host's library lacks them or keeps global state in them.
double rsqrt(double x);
double sinpi(double x);
double cospi(double x);
double erfinv(double x);
double erfcinv(double x);
double normcdf(double x);
double normcdfinv(double x);
double lgamma(double x);
#endif

// Integers wrap. On the device, the _rn intrinsics are the forms that no compiler may fuse.
#define RNGCOUNT_ARITHMETIC(name, sign, on_floats, on_doubles) \
  template <class T>                                           \
  RNGCOUNT_SHARED T name(T a, T b) {                           \
    if constexpr (!Traits<T>::real) {                          \
      return static_cast<T>(Bits<T>(a) sign Bits<T>(b));       \
    } else if constexpr (sizeof(T) == 4) {                     \
      return RNGCOUNT_GPU_OR_CPU(on_floats(a, b), a sign b);   \
    } else {                                                   \
      return RNGCOUNT_GPU_OR_CPU(on_doubles(a, b), a sign b);  \
    }                                                          \
  }
RNGCOUNT_ARITHMETIC(sum, +, __fadd_rn, __dadd_rn)
RNGCOUNT_ARITHMETIC(difference, -, __fsub_rn, __dsub_rn)
RNGCOUNT_ARITHMETIC(product, *, __fmul_rn, __dmul_rn)
#undef RNGCOUNT_ARITHMETIC

template <class T>
RNGCOUNT_SHARED T negative(T a) {
  if constexpr (Traits<T>::real) {
    return -a;
  } else {
    return difference(T{0}, a);
  }
}

// An integer divided by zero is 0, and the least integer divided by -1 wraps.
template <class T>
RNGCOUNT_SHARED T quotient(T a, T b) {
  if constexpr (Traits<T>::real) {
    return a / b;
  } else {
    const bool negates = Traits<T>::is_signed && b == static_cast<T>(-1);
    const T divisor = ((b == 0) | negates) ? T{1} : b;
    // CPUs have no vector integer division, but a double holds a 32-bit quotient well enough.
    constexpr bool as_double = RNGCOUNT_GPU_OR_CPU(false, sizeof(T) == 4);
    const T result = as_double ? static_cast<T>(static_cast<double>(a) / divisor) : a / divisor;
    return b == 0 ? T{0} : negates ? negative(result) : result;
  }
}

template <class T>
RNGCOUNT_SHARED T modulo(T a, T b) {
  const T rest = difference(a, product(quotient(a, b), b));
  return b == 0 ? T{0} : rest;
}

// As on the GPU, a count that is negative or too large shifts every bit out.
template <class T>
RNGCOUNT_SHARED T shifted_left(T a, T count) {
  constexpr Bits<T> most = Traits<T>::width - 1;
  const Bits<T> result = Bits<T>(a) << (Bits<T>(count) & most);
  return static_cast<T>(Bits<T>(count) > most ? 0 : result);
}

template <class T>
RNGCOUNT_SHARED T shifted_right(T a, T count) {
  constexpr Bits<T> most = Traits<T>::width - 1;
  const bool too_far = Bits<T>(count) > most;
  const T result = a >> (too_far ? most : Bits<T>(count));
  return !Traits<T>::is_signed && too_far ? T{0} : result;
}

// As on the GPU, a NaN loses to a number, and -0 is below +0.
template <class T>
RNGCOUNT_SHARED T least(T a, T b) {
  if constexpr (Traits<T>::real) {
    return RNGCOUNT_GPU_OR_CPU(fmin(a, b), a == b ? from_bits<T>(bits_of(a) | bits_of(b))
                                           : ((a < b) | (b != b)) ? a
                                                                  : b);
  } else {
    return a < b ? a : b;
  }
}

template <class T>
RNGCOUNT_SHARED T greatest(T a, T b) {
  if constexpr (Traits<T>::real) {
    return RNGCOUNT_GPU_OR_CPU(fmax(a, b), a == b ? from_bits<T>(bits_of(a) & bits_of(b))
                                           : ((a > b) | (b != b)) ? a
                                                                  : b);
  } else {
    return a > b ? a : b;
  }
}

template <class T>
RNGCOUNT_SHARED T magnitude(T a) {
  if constexpr (Traits<T>::real) {
    return fabs(a);
  } else {
    return a > 0 ? a : Traits<T>::is_signed ? negative(a) : a;
  }
}

template <class T>
RNGCOUNT_SHARED bool is_infinite(T a) {
  return magnitude(a) == from_bits<T>(Traits<T>::infinity);
}

template <class T>
RNGCOUNT_SHARED bool is_finite(T a) {
  return magnitude(a) < from_bits<T>(Traits<T>::infinity);
}

template <class T>
RNGCOUNT_SHARED bool sign_bit(T a) {
  return bits_of(a) >= Traits<T>::top_bit;
}

// Processors disagree on the sign and payload of a NaN, so every operator that exposes those bits
// first replaces the NaN with this fixed one.
template <class T>
RNGCOUNT_SHARED T canonical(T a) {
  if constexpr (Traits<T>::real) {
    return a != a ? from_bits<T>(Traits<T>::top_bit - 1) : a;
  } else {
    return a;
  }
}

// a * b + c as a double whose last bit is set if it had to round. Rounding that again, to a 16-bit
// format, gives what rounding the true sum once would. A double holds the product exactly.
RNGCOUNT_SHARED double fma_to_odd(float a, float b, float c) {
  const double exact = product<double>(a, b);
  const double near = sum<double>(exact, c);
  const double part = difference(near, exact);
  const double lost = sum(difference(exact, difference(near, part)), difference<double>(c, part));
  const bool inexact = (lost < 0) | (lost > 0);
  const u64 truncated = bits_of(near) - ((lost < 0) != (near < 0) ? 1 : 0);
  return inexact ? from_bits<double>(truncated | 1) : near;
}

// C's `round`. It adds the number just below 0.5, because adding 0.5 itself would round that very
// number up to 1.
template <class T>
RNGCOUNT_SHARED T rounded(T a) {
  return trunc(sum(a, with_sign_of(from_bits<T>(bits_of(T{0.5}) - 1), a)));
}

// C's `ldexp`, as three products with powers of two. The first two scale down by so little that
// they round only when the final result is zero, so the result is rounded just once.
template <class T>
RNGCOUNT_SHARED T scaled(T a, i32 exponent) {
  constexpr i32 highest = Traits<T>::bias;
  constexpr i32 lowest = 1 - highest;
  constexpr i32 step_down = lowest + Traits<T>::fraction + 1;
  for (int k = 0; k < 2; ++k) {
    const i32 step = exponent > highest ? highest : exponent < lowest ? step_down : 0;
    a = product(a, power_of_two<T>(step));
    exponent -= step;
  }
  return product(a, power_of_two<T>(greatest(lowest, least(exponent, highest))));
}

template <class T>
RNGCOUNT_SHARED i32 ones(T a) {
  if constexpr (sizeof(T) == 4) {
    return RNGCOUNT_GPU_OR_CPU(__popc(a), __builtin_popcount(a));
  } else {
    return RNGCOUNT_GPU_OR_CPU(__popcll(a), __builtin_popcountl(a));
  }
}

template <class T>
RNGCOUNT_SHARED i32 leading_zeros(T a) {
  if constexpr (sizeof(T) == 4) {
    return RNGCOUNT_GPU_OR_CPU(__clz(static_cast<i32>(a)), a == 0 ? 32 : __builtin_clz(a));
  } else {
    return RNGCOUNT_GPU_OR_CPU(__clzll(static_cast<i64>(a)), a == 0 ? 64 : __builtin_clzl(a));
  }
}

RNGCOUNT_SHARED u32 reversed(u32 a) {
#ifdef __CUDA_ARCH__
  return __brev(a);
#else
  a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
  a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
  a = (a & 0x0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(a);
#endif
}

// A float as an integer, as the GPU's cvt.rzi gives it: out of range it saturates, and NaN
// becomes 0 between 32-bit types, and otherwise the top bit alone.
template <class To, class From>
RNGCOUNT_SHARED To saturated(From value) {
  using Target = Traits<To>;
#ifdef __CUDA_ARCH__
  To result;
#define RNGCOUNT_CVT(Integer, Real, types, out, in)                              \
  if constexpr (sizeof(To) == sizeof(Integer) && sizeof(From) == sizeof(Real) && \
                Target::is_signed == Traits<Integer>::is_signed) {               \
    asm("cvt.rzi." types " %0, %1;" : out(result) : in(value));                  \
  }
  RNGCOUNT_CVT(i32, float, "s32.f32", "=r", "f")
  RNGCOUNT_CVT(u32, float, "u32.f32", "=r", "f")
  RNGCOUNT_CVT(i64, float, "s64.f32", "=l", "f")
  RNGCOUNT_CVT(u64, float, "u64.f32", "=l", "f")
  RNGCOUNT_CVT(i32, double, "s32.f64", "=r", "d")
  RNGCOUNT_CVT(u32, double, "u32.f64", "=r", "d")
  RNGCOUNT_CVT(i64, double, "s64.f64", "=l", "d")
  RNGCOUNT_CVT(u64, double, "u64.f64", "=l", "d")
#undef RNGCOUNT_CVT
  return result;
#else
  constexpr To lowest = static_cast<To>(Target::is_signed ? Target::top_bit : 0);
  constexpr To for_nan = static_cast<To>(sizeof(To) + sizeof(From) == 8 ? 0 : Target::top_bit);
  constexpr From floor = static_cast<From>(lowest);
  constexpr From ceiling = static_cast<From>(Target::top_bit) * (Target::is_signed ? 1 : 2);
  const bool too_large = value >= ceiling;
  const From inside = ((value > floor) & !too_large) ? value : floor;
  const To result = too_large ? ~lowest : static_cast<To>(inside);
  return value != value ? for_nan : result;
#endif
}

// C's conversion, but from a float to an integer it saturates, as in CUDA.
template <class To, class From>
RNGCOUNT_SHARED To convert(From value) {
  if constexpr (Traits<From>::real && !Traits<To>::real) {
    return saturated<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// A conversion to bool.
template <class T>
RNGCOUNT_SHARED u32 truth(T value) {
  return value != T{0};
}

// The table's `result` column, as types.
template <class T>
struct Results {
  using of_same = T;
  using of_boolean = u32;
  using of_i32 = i32;
  using of_u32 = u32;
  using of_i64 = i64;
  using of_f32 = float;
  using of_f64 = double;
};

// ops::Apply_name::of(a, b, c) for every operator of the table; unused operands are ignored.
#define RNGCOUNT_OP(name, spelling, count, operands, result, needs, shape, error, body) \
  struct Apply_##name {                                                                 \
    static constexpr int arity = count;                                                 \
    static constexpr Math math = Math::needs;                                           \
    template <class T>                                                                  \
    RNGCOUNT_SHARED static auto of([[maybe_unused]] T a, [[maybe_unused]] T b = T{},    \
                                   [[maybe_unused]] T c = T{}) {                        \
      return static_cast<typename Results<T>::of_##result>(body);                       \
    }                                                                                   \
  };
#include "graph/ops.def"
#undef RNGCOUNT_OP

}  // namespace rngcount::ops
