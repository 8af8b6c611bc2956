// The vector types of the current target, and the few operations that Highway lacks. Like every
// -inl.hpp file here, this is a part of word_kernels.cpp, which includes it once for each target.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<u32> word_tag;
constexpr hn::ScalableTag<double> real_tag;

// GCC builds an implicit or defaulted constructor without the target's options, and on Arm cannot
// inline a vector's constructor into it. So a struct of vectors is always initialised with braces,
// or has a constructor that is written out.
using Words = hn::Vec<decltype(word_tag)>;
using Reals = hn::Vec<decltype(real_tag)>;
constexpr std::size_t word_lanes = hn::MaxLanes(word_tag);
constexpr std::size_t real_lanes = hn::MaxLanes(real_tag);

// Independent vectors that a kernel interleaves to hide latency. On a target with only 16 registers
// they spill, which still costs less than waiting.
constexpr std::size_t in_flight = 4;

HWY_INLINE Words splat(u32 word) { return hn::Set(word_tag, word); }
HWY_INLINE Reals splat(double real) { return hn::Set(real_tag, real); }
HWY_INLINE Words load(const u32* from) { return hn::Load(word_tag, from); }
HWY_INLINE Reals load(const double* from) { return hn::Load(real_tag, from); }
HWY_INLINE void store(Words words, u32* to) { hn::StoreU(words, word_tag, to); }
HWY_INLINE void store(Reals reals, double* to) { hn::StoreU(reals, real_tag, to); }

HWY_INLINE u32 greatest(Words words) { return hn::GetLane(hn::MaxOfLanes(word_tag, words)); }
HWY_INLINE Words plus_one_where(hn::Mask<decltype(word_tag)> mask, Words counts) {
  if constexpr (HWY_TARGET == HWY_AVX3) return hn::IfThenElse(mask, counts + splat(1U), counts);
  return counts - hn::VecFromMask(word_tag, mask);
}

// a | (b ^ c), which GCC does not make one instruction of when it comes in a chain.
HWY_INLINE Words or_xor(Words a, Words b, Words c) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_ternarylogic_epi32(a.raw, b.raw, c.raw, 0xF6)};
#else
  return a | (b ^ c);
#endif
}

// The halves of 64-bit products. With AVX2 it is cheaper to leave their lanes in another order.
// `crossed` applies the same permutation, which is its own inverse.
struct Products {
  Words high, low;
};

// Intel has just two ports for 512-bit arithmetic, so there a store and a load are worth their
// latency if they replace a shuffle. With AMD's four they cost a fifth of the speed.
HWY_INLINE bool memory_shuffles_pay() {
#if HWY_TARGET == HWY_AVX3
  return __builtin_cpu_is("intel") != 0;
#else
  return false;
#endif
}

#if HWY_TARGET == HWY_AVX3

HWY_INLINE Words crossed(Words words) { return words; }

// The multiplier reads even lanes only. A load can bring the odd ones down in place of a shuffle.
template <bool ThroughMemory = false>
HWY_INLINE Products multiply(Words words, u32 by) {
  __m512 odd_lanes = _mm512_castsi512_ps(words.raw);
  if constexpr (ThroughMemory) asm("" : "+m"(odd_lanes));
  const __m512i even = hn::MulEven(words, splat(by)).raw;
  const __m512i odd =
      hn::MulEven(Words{_mm512_castps_si512(_mm512_movehdup_ps(odd_lanes))}, splat(by)).raw;
  return {{_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB)},
          {_mm512_mask_shuffle_epi32(even, 0xAAAA, odd, _MM_PERM_CDAB)}};
}

#elif HWY_TARGET == HWY_AVX2

HWY_INLINE Words crossed(Words words) { return {_mm256_shuffle_epi32(words.raw, 0b11'01'10'00)}; }

template <bool = false>
HWY_INLINE Products multiply(Words words, u32 by) {
  const __m256 even = _mm256_castsi256_ps(hn::MulEven(words, splat(by)).raw);
  const __m256 odd = _mm256_castsi256_ps(hn::MulEven(hn::DupOdd(words), splat(by)).raw);
  return {{_mm256_castps_si256(_mm256_shuffle_ps(even, odd, 0b11'01'11'01))},
          {_mm256_castps_si256(_mm256_shuffle_ps(even, odd, 0b10'00'10'00))}};
}

#else

HWY_INLINE Words crossed(Words words) { return words; }

template <bool = false>
HWY_INLINE Products multiply(Words words, u32 by) {
  const Words even = hn::BitCast(word_tag, hn::MulEven(words, splat(by)));
#if HWY_TARGET == HWY_SCALAR
  return {splat(high_half(u64{hn::GetLane(words)} * by)), even};
#else
  const Words odd = hn::BitCast(word_tag, hn::MulEven(hn::DupOdd(words), splat(by)));
  return {hn::OddEven(odd, hn::DupOdd(even)), hn::OddEven(hn::DupEven(odd), even)};
#endif
}

#endif

// Adding this to a double below 2^51 rounds it to a whole number, which the low bits then hold.
constexpr double rounder = 0x1.8p52;

// Whole numbers modulo 2^32, from as many vectors as it takes to fill one.
HWY_INLINE Words low_words(const Reals* reals) {
  const Words first = hn::BitCast(word_tag, reals[0] + splat(rounder));
#if HWY_TARGET == HWY_SCALAR
  return first;
#else
  return hn::ConcatEven(word_tag, hn::BitCast(word_tag, reals[1] + splat(rounder)), first);
#endif
}
