// Which of Highway's targets are built. Include this before any of its headers.
#pragma once

// Kernels keep arrays of vectors, which rules out targets whose vectors have no fixed size.
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// The address of each target's `name`, in the order of `Target`. Highway's own dispatch needs its
// shared library, which takes longer to load than a small run takes in all.
#define RNGCOUNT_EACH_TARGET(name) \
  { HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), &HWY_STATIC_DISPATCH(name) }

// With their checks unrolled, the kernels take nine times as long to compile under the sanitizers.
#ifdef RNGCOUNT_SANITIZE
#define RNGCOUNT_UNROLL
#else
#define RNGCOUNT_UNROLL _Pragma("GCC unroll 32")
#endif
