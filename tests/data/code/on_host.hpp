// Lets device code build as an ordinary host program, against the real cuRAND.
#pragma once
#include <cuda_runtime.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>

#define QUALIFIERS static inline
#include <curand_kernel.h>

#undef __noinline__
#define __noinline__

// cuRAND declares two of these for itself.
#define threadIdx host_thread
#define blockIdx host_block
#define blockDim host_threads
#define gridDim host_blocks
inline uint3 host_thread, host_block;
inline dim3 host_threads, host_blocks;

inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __popc(unsigned x) { return __popcll(x); }
inline int __clzll(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __clz(unsigned x) { return __clzll(x) - 32; }
inline int __ffsll(unsigned long long x) { return __builtin_ffsll(x); }
inline int __ffs(unsigned x) { return __ffsll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ull * a * b >> 32; }
inline int __mulhi(int a, int b) { return 1ll * a * b >> 32; }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __sad(int a, int b, unsigned c) { return std::llabs(1ll * a - b) + c; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline unsigned long long joined(unsigned low, unsigned high) { return 1ull * high << 32 | low; }
inline unsigned __funnelshift_l(unsigned a, unsigned b, unsigned by) {
  return joined(a, b) << by % 32 >> 32;
}
inline unsigned __funnelshift_r(unsigned a, unsigned b, unsigned by) {
  return joined(a, b) >> by % 32;
}

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int k = 0; k < 32; ++k) reversed |= (x >> k & 1) << (31 - k);
  return reversed;
}

inline unsigned __byte_perm(unsigned a, unsigned b, unsigned choice) {
  unsigned bytes = 0;
  for (int k = 0; k < 4; ++k) bytes |= (joined(a, b) >> 8 * (choice >> 4 * k & 7) & 255) << 8 * k;
  return bytes;
}

#define ROUNDED(T, name, mode, parameters, expression)                 \
  [[gnu::noipa]] inline T name##_now parameters { return expression; } \
  template <class... Operands>                                         \
  T name(Operands... operands) {                                       \
    std::fesetround(mode);                                             \
    const T result = name##_now(operands...);                          \
    std::fesetround(FE_TONEAREST);                                     \
    return result;                                                     \
  }
#define DIRECTED(T, name, parameters, expression)             \
  ROUNDED(T, name##_rn, FE_TONEAREST, parameters, expression) \
  ROUNDED(T, name##_rd, FE_DOWNWARD, parameters, expression)  \
  ROUNDED(T, name##_ru, FE_UPWARD, parameters, expression)    \
  ROUNDED(T, name##_rz, FE_TOWARDZERO, parameters, expression)
DIRECTED(float, __fadd, (float a, float b), a + b)
DIRECTED(float, __fmul, (float a, float b), (a * b))
DIRECTED(float, __fdiv, (float a, float b), a / b)
DIRECTED(float, __fmaf, (float a, float b, float c), std::fma(a, b, c))
DIRECTED(float, __fsqrt, (float a), std::sqrt(a))
DIRECTED(double, __dadd, (double a, double b), a + b)
DIRECTED(double, __dmul, (double a, double b), (a * b))
DIRECTED(double, __ddiv, (double a, double b), a / b)
DIRECTED(double, __drcp, (double a), 1 / a)
DIRECTED(double, __dsqrt, (double a), std::sqrt(a))
DIRECTED(float, __uint2float, (unsigned a), a)
DIRECTED(float, __int2float, (int a), a)
DIRECTED(float, __double2float, (double a), a)
DIRECTED(int, __float2int, (float a), std::lrint(a))

// Prints the value of each sample of the plain kernel, in the order of their indices.
template <class State, class Question>
void print_samples(unsigned long long seed, unsigned blocks, unsigned threads, long samples,
                   Question question) {
  const long streams = blocks * threads;
  State* const states = new State[streams];
  gridDim = blocks;
  blockDim = threads;
  for (long i = 0; i < samples; ++i) {
    const long t = i % streams;
    blockIdx.x = t / threads;
    threadIdx.x = t % threads;
    if (i == t) curand_init(seed, t, 0, &states[t]);
    std::printf("%a\n", static_cast<double>(question(states[t], i, t)));
  }
  delete[] states;
}
