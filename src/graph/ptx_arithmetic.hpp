// The scalar semantics of what only compiled code uses: directed rounding, the flushing of
// denormals, the bits of a half, and a CPU's stand-ins for the GPU's approximations.
#pragma once

#ifndef __CUDACC_RTC__
#include <fenv.h>  // NOLINT(modernize-deprecated-headers)
#include <math.h>  // NOLINT(modernize-deprecated-headers)
#endif

#include "graph/narrow.hpp"

// The result of a PTX instruction on a GPU, and else `on_cpu`.
#ifdef __CUDA_ARCH__
#define RNGCOUNT_ASM(Result, on_cpu, text, out, ...) \
  [&] {                                              \
    Result result;                                   \
    asm(text : out(result) : __VA_ARGS__);           \
    return result;                                   \
  }()
#else
#define RNGCOUNT_ASM(Result, on_cpu, ...) (on_cpu)
#endif

// The same, of the float a, of the floats a and b, and of the double a.
#define RNGCOUNT_PTX(name, on_cpu) RNGCOUNT_ASM(float, on_cpu, name " %0, %1;", "=f", "f"(float(a)))
#define RNGCOUNT_PTX_2(name, on_cpu) \
  RNGCOUNT_ASM(float, on_cpu, name " %0, %1, %2;", "=f", "f"(float(a)), "f"(float(b)))
#define RNGCOUNT_PTX_F64(name, on_cpu) \
  RNGCOUNT_ASM(double, on_cpu, name " %0, %1;", "=d", "d"(double(a)))

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
#define RNGCOUNT_PTX_TANH(on_cpu) RNGCOUNT_PTX("tanh.approx.f32", on_cpu)
#else
#define RNGCOUNT_PTX_TANH(on_cpu) (on_cpu)
#endif

namespace rngcount::ops {

// A denormal becomes the zero of its sign.
template <class T>
RNGCOUNT_SHARED T flushed(T a) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    asm("mul.rn.ftz.f32 %0, %0, 1.0;" : "+f"(a));
    return a;
  }
#endif
  return (bits_of(a) & Traits<T>::infinity) == 0 ? with_sign_of(T{0}, a) : a;
}

// The float that the low 16 bits stand for as a half.
RNGCOUNT_SHARED float half_from_bits(u32 bits) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(static_cast<unsigned short>(bits)));
  return result;
#else
  // Moved into a float's fields, a half is 2^112 times too small.
  const u32 fields = (bits & 0x7fff) << 13;
  const u32 size = fields >= 0x7c00 << 13 ? fields | Traits<float>::infinity
                                          : bits_of(from_bits<float>(fields) * 0x1p112F);
  return from_bits<float>(size | (bits & 0x8000) << 16);
#endif
}

// The bits of the nearest half.
RNGCOUNT_SHARED u32 half_bits(float value) {
#ifdef __CUDA_ARCH__
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  const u32 fields = bits_of(fabsf(to_half(value)) * 0x1p-112F) >> 13;
  return value != value ? 0x7fff
                        : (fields > 0x7c00 ? 0x7c00 : fields) | (bits_of(value) >> 16 & 0x8000);
#endif
}

RNGCOUNT_SHARED u64 high_product(u64 a, u64 b) {
  return RNGCOUNT_GPU_OR_CPU(__umul64hi(a, b),
                             static_cast<u64>(__extension__(unsigned __int128) a * b >> 64));
}

enum class Toward { down, up, zero };

#ifndef __CUDA_ARCH__
// The product of two floats is exact as a double, and Knuth's two-sum gives what adding c loses.
// So the side of the nearest float on which the true result lies is known.
template <Toward Direction>
[[gnu::always_inline]] inline float directed_on_host(float a, float b, float c) {
  const double product = double{a} * b, near = product + c, part = near - product;
  const double lost = (product - (near - part)) + (c - part);
  const auto nearest = static_cast<float>(near);
  const double excess = near == nearest ? lost : near - nearest;
  const bool negative = bits_of(nearest) >= Traits<float>::top_bit;
  const bool lowers = Direction == Toward::down || (Direction == Toward::zero && !negative);
  const bool moves = lowers ? excess < 0 : excess > 0;
  const u32 bits = bits_of(nearest) + (!moves ? 0 : lowers == negative ? 1 : ~0U);
  // Rounded down, a sum that cancels is -0.
  const bool cancels =
      Direction == Toward::down && near == 0 && (bits_of(product) | bits_of(c)) != 0;
  return cancels ? -0.0F : from_bits<float>(bits);
}

// The volatile variables keep the operation between the two changes of mode.
template <Toward Direction>
double directed_on_host(double a, double b, double c) {
  const volatile double factor = a;
  fesetround(Direction == Toward::down ? FE_DOWNWARD
             : Direction == Toward::up ? FE_UPWARD
                                       : FE_TOWARDZERO);
  const volatile double result = fma(factor, b, c);
  fesetround(FE_TONEAREST);
  return result;
}
#endif

// a * b + c, rounded once in that direction.
template <Toward Direction, class T>
RNGCOUNT_SHARED T directed_fma(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    return Direction == Toward::down ? __fmaf_rd(a, b, c)
           : Direction == Toward::up ? __fmaf_ru(a, b, c)
                                     : __fmaf_rz(a, b, c);
  } else {
    return Direction == Toward::down ? __fma_rd(a, b, c)
           : Direction == Toward::up ? __fma_ru(a, b, c)
                                     : __fma_rz(a, b, c);
  }
#else
  return directed_on_host<Direction>(a, b, c);
#endif
}

// The stand-ins below are Taylor series in doubles, which vectorise where the host's library does
// not. Each is nearer to the true value than the hardware has to be.

// The sum of y^k divided by the k-th divisor.
template <i64 Divisor, i64... Rest>
RNGCOUNT_SHARED double series(double y) {
  if constexpr (sizeof...(Rest) == 0) {
    return 1.0 / Divisor;
  } else {
    return 1.0 / Divisor + y * series<Rest...>(y);
  }
}

RNGCOUNT_SHARED float stand_in_exp2(float a) {
  const double x = a < -200 ? -200 : a > 200 ? 200 : a;
  const double shifted = x + 0x1.8p52;  // Its low bits are the nearest whole number.
  const double y = (x - (shifted - 0x1.8p52)) * 0.6931471805599453;
  const double sum = series<1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880>(y);
  return static_cast<float>(sum * from_bits<double>((bits_of(shifted) + 1023) << 52));
}

// The sine of x + quarter_turns * pi / 2.
RNGCOUNT_SHARED float stand_in_sine(float x, double quarter_turns) {
  const double turns = x * 0.15915494309189535 + quarter_turns / 4;
  const double part = turns - rint(turns);
  const double size = fabs(part), folded = size > 0.25 ? 0.5 - size : size;
  const double y = folded * 6.283185307179586;
  const double sum = series<1, -6, 120, -5040, 362880, -39916800, 6227020800>(y * y);
  return static_cast<float>(with_sign_of(sum * y, part));
}

}  // namespace rngcount::ops
