// Hashes, roundings, narrow types and intrinsics. Where a host lacks an operation, the other branch
// spells it out.
#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>
#include <cstring>

struct Pcg32 {
  std::uint64_t state, increment;
  __device__ std::uint32_t next() {
    const std::uint64_t old = state;
    state = old * 6364136223846793005ull + (increment | 1);
    const std::uint32_t mixed = ((old >> 18) ^ old) >> 27, turn = old >> 59;
    return mixed >> turn | mixed << (-turn & 31);
  }
};

__device__ inline std::uint32_t pcg_third(std::uint64_t seed, std::uint64_t stream) {
  Pcg32 pcg{seed, 2 * stream};
  pcg.next();
  pcg.next();
  return pcg.next();
}

__device__ inline double splitmix_uniform(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ x >> 27) * 0x94d049bb133111ebull;
  return ((x ^ x >> 31) >> 11) * 0x1p-53;
}

__device__ inline unsigned tea(unsigned a, unsigned b) {
  for (unsigned round = 0, sum = 0; round < 16; ++round) {
    sum += 0x9e3779b9;
    a += ((b << 4) + 0xa341316c) ^ (b + sum) ^ ((b >> 5) + 0xc8013ea4);
    b += ((a << 4) + 0xad90777d) ^ (a + sum) ^ ((a >> 5) + 0x7e95761e);
  }
  return a;
}

__device__ inline unsigned fnv_of_bytes(double x, unsigned count) {
  unsigned char bytes[8];
  memcpy(bytes, &x, 8);
  unsigned hash = 2166136261u;
  for (unsigned k = 0; k <= count % 8; ++k) hash = (hash ^ bytes[7 - k]) * 16777619u;
  return hash;
}

__device__ inline unsigned power_modulo(std::uint64_t base, unsigned exponent) {
  std::uint64_t result = 1;
  for (base %= 4294967291u; exponent != 0; exponent >>= 1, base = base * base % 4294967291u) {
    if (exponent & 1) result = result * base % 4294967291u;
  }
  return result;
}

__device__ inline unsigned wide_product(unsigned a, unsigned b) {
  const unsigned __int128 x =
      static_cast<unsigned __int128>(a * 0x9e3779b97f4a7c15ull) * (b * 0xbf58476d1ce4e5b9ull) +
      ~0ull;
  return static_cast<unsigned>(x >> 96) ^ static_cast<unsigned>(x >> 50);
}

__device__ inline int quantise(float x, float noise) {
  const float level = floorf(x * 127 + noise);
  return static_cast<std::int8_t>(fminf(fmaxf(level, -128), 127));
}

__device__ inline float stochastic_half(float x, float noise) {
  const float down = __half2float(__float2half_rd(x)), up = __half2float(__float2half_ru(x));
  return noise * (up - down) < x - down ? up : down;
}

// Scales of all sizes, through both 8-bit floats.
__device__ inline float through_fp8(unsigned a, unsigned b) {
  const float x = (a % 64 - 31.0f) * (1ull << b % 36) * 0x1p-22f;
  const float2 pair = static_cast<float2>(__nv_fp8x2_e4m3(float2{x, -3.3f * x}));
  return pair.x + 5 * pair.y + static_cast<float>(__nv_fp8_e5m2(7 * x));
}

__device__ inline float half_pair(float a, float b) {
#ifdef __CUDA_ARCH__
  const __half2 x = __floats2half2_rn(a, b), y = __lowhigh2highlow(x);
  const __half2 r = __hmax2(__hfma2(x, y, x), __hsub2(y, x));
  return __low2float(r) + 3 * __high2float(r);
#else
  const auto narrow = [](double v) { return static_cast<double>(__half2float(__double2half(v))); };
  const double x = narrow(a), y = narrow(b);
  return static_cast<float>(fmax(narrow(x * y + x), narrow(y - x))) +
         3 * static_cast<float>(fmax(narrow(x * y + y), narrow(x - y)));
#endif
}

__device__ inline float bfloat_step(float a, float b) {
#ifdef __CUDA_ARCH__
  const __nv_bfloat16 x = __float2bfloat16(a), y = __float2bfloat16_rz(b);
  return __bfloat162float(x < y ? __habs(x - y) : __hfma(x, y, -y));
#else
  const auto narrow = [](double v) { return __bfloat162float(__double2bfloat16(v)); };
  const double x = narrow(a), y = __bfloat162float(__float2bfloat16_rz(b));
  return x < y ? fabsf(narrow(x - y)) : narrow(x * y - y);
#endif
}

__device__ inline unsigned bit_counts(unsigned a, unsigned b) {
  const unsigned long long both = 1ull * (a >> b % 32) << a % 33;
  return __popc(a) + 37 * __clz(a >> b % 32) + 1009 * __ffs(b << a % 32) + __brev(b) +
         65537 * __popcll(both) + 3 * __clzll(both) + 11 * __ffsll(both);
}

__device__ inline unsigned products_and_shuffles(unsigned a, unsigned b) {
  return __umulhi(a, b) + 3 * __mulhi(a, b) + 5 * __byte_perm(a, b, b & 0x7777) +
         7 * __funnelshift_l(a, b, a) + 11 * __funnelshift_r(a, b, b) + 13 * __umul24(a, b) +
         17 * __sad(a, b, 9) +
         static_cast<unsigned>(__umul64hi(a * 0x100000001ull, b * 0x10001000100ull));
}

__device__ inline unsigned packed_bytes(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
  return __dp4a(static_cast<int>(a), static_cast<int>(b), 5) + __vadd4(a, b) + __vmaxu2(a, b) +
         __vabsdiffu4(a, b);
#else
  unsigned sum = 5;
  for (int k = 0; k < 32; k += 8) {
    const int x = a >> k & 255, y = b >> k & 255;
    sum += static_cast<std::int8_t>(x) * static_cast<std::int8_t>(y) + ((x + y & 255u) << k) +
           (static_cast<unsigned>(abs(x - y)) << k);
  }
  return sum + std::max(a & 0xffff, b & 0xffff) + std::max(a & ~0xffffu, b & ~0xffffu);
#endif
}

// The width of an interval that holds a * b + a / b + sqrt(a).
__device__ inline double interval_width(float a, float b) {
  const float low = __fadd_rd(__fadd_rd(__fmul_rd(a, b), __fdiv_rd(a, b)), __fsqrt_rd(fabsf(a)));
  const float high = __fadd_ru(__fmaf_ru(a, b, __fdiv_ru(a, b)), __fsqrt_ru(fabsf(a)));
  return __dadd_ru(__dmul_rz(high, 1.1), -low);
}

__device__ inline double directed_doubles(double a, double b) {
  return __ddiv_ru(a, b) - __ddiv_rd(b, a) + __dsqrt_rd(fabs(a)) + __drcp_ru(b);
}

__device__ inline double directed_conversions(unsigned a, double x) {
  return static_cast<double>(__uint2float_rz(a)) + __int2float_ru(a) + __double2float_rd(x) +
         __float2int_rn(static_cast<float>(x) * 100) + __float2int_rd(static_cast<float>(x) * 7);
}

__device__ inline unsigned assembled(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
  unsigned field, mixed, low, high, least;
  asm("bfe.u32 %0, %1, 5, 9;" : "=r"(field) : "r"(a));
  asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(mixed) : "r"(a), "r"(b), "r"(field));
  asm("add.cc.u32 %0, %2, %3;\n\taddc.u32 %1, %4, 0;"
      : "=r"(low), "=r"(high)
      : "r"(a), "r"(b), "r"(mixed));
  asm("{ .reg .pred p; setp.lt.u32 p, %1, %2; mov.u32 %0, %2; @p mov.u32 %0, %1; }"
      : "=r"(least)
      : "r"(low), "r"(high));
  return least;
#else
  const unsigned field = a >> 5 & 511, mixed = (a & b) | (a & field) | (b & field);
  return std::min(a + b, mixed + (a + b < a));
#endif
}

__device__ inline double black_scholes(double spot, double years) {
  const double spread = 0.2 * sqrt(years), d = (log(spot) + 0.05 * years) / spread;
  return spot * 0.5 * erfc(-d / sqrt(2.0)) -
         exp(-0.03 * years) * 0.5 * erfc((spread - d) / sqrt(2.0));
}

__device__ inline double double_functions(double x) {
  return sin(1e9 * x) + atan2(x, 0.3) + pow(x, 2.5) + cbrt(x) + lgamma(1 + 9 * x) + tanh(x) +
         fmod(100 * x, 0.7) + expm1(x) + hypot(x, 2.0);
}

__device__ inline float float_functions(float x) {
  int exponent;
  float whole;
  return sinf(1e6f * x) + atanf(x) + erff(x) + log1pf(x) + tgammaf(1 + x) + acosf(x) + exp2f(x) +
         frexpf(x, &exponent) + modff(9 * x, &whole) + whole + exponent + roundf(7 * x) +
         remainderf(50 * x, 0.3f);
}

__device__ inline float softplus_gate(float x) {
  return logf(1 + expf(x)) / (1 + expf(-x)) + tanhf(x);
}
