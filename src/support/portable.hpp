// For headers that the host compiler, nvcc and NVRTC all read. NVRTC has no standard library.
#pragma once

#ifdef __CUDACC__
#define RNGCOUNT_SHARED __host__ __device__ __forceinline__
#else
#define RNGCOUNT_SHARED [[gnu::always_inline]] inline
#endif

namespace rngcount {

using u8 = unsigned char;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;
static_assert(sizeof(u64) == 8, "rngcount needs an LP64 platform");

RNGCOUNT_SHARED constexpr u32 low_half(u64 x) { return static_cast<u32>(x); }
RNGCOUNT_SHARED constexpr u32 high_half(u64 x) { return static_cast<u32>(x >> 32); }
RNGCOUNT_SHARED constexpr u64 wide_product(u32 a, u32 b) {
#if defined(__CUDA_ARCH__) && __cplusplus > 201703L  // before that, constexpr code has no asm
  u64 product = 0;  // written in C++, it often becomes a 64-bit multiply
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return u64{a} * b;
#endif
}
RNGCOUNT_SHARED constexpr u64 divide_up(u64 x, u64 by) { return x / by + (x % by != 0 ? 1 : 0); }
RNGCOUNT_SHARED constexpr u64 round_up(u64 x, u64 to) { return divide_up(x, to) * to; }

}  // namespace rngcount
