// xoroshiro128+ (Blackman and Vigna) with the constants of 2016, seeded as in Numba.
#pragma once

#include "rng/traits.hpp"

namespace rngcount {

// The linear part of the generator. An output is the sum of its two numbers.
struct XoroshiroState {
  static constexpr int rotation0 = 55, shift = 14, rotation1 = 36;

  RNGCOUNT_SHARED static constexpr u64 rotated(u64 x, int by) { return x << by | x >> (64 - by); }

  RNGCOUNT_SHARED constexpr void advance() {
    const u64 mixed = s0 ^ s1;
    s0 = rotated(s0, rotation0) ^ mixed ^ mixed << shift;
    s1 = rotated(mixed, rotation1);
  }

  u64 s0, s1;
};

// n advances at once. An advance is a linear map A over GF(2), which satisfies its characteristic
// polynomial, so A^n is the remainder of x^n, of degree below 128, evaluated at A.
struct XoroshiroPolynomial {
  // All ones if x^power is a term, else 0.
  RNGCOUNT_SHARED constexpr u64 term(int power) const {
    return 0 - ((power < 64 ? low : high) >> (power % 64) & 1);
  }

  constexpr XoroshiroPolynomial times_x() const {
    const u64 overflow = term(127);
    return {low << 1 ^ (0x5FD66762F0E1C001 & overflow),
            (high << 1 | low >> 63) ^ (0x00653CED7F29F88A & overflow)};
  }

  // The product, by Horner's rule.
  constexpr XoroshiroPolynomial times(const XoroshiroPolynomial& other) const {
    XoroshiroPolynomial product{};
    for (int power = 127; power >= 0; --power) {
      product = product.times_x();
      product.low ^= low & other.term(power);
      product.high ^= high & other.term(power);
    }
    return product;
  }

  RNGCOUNT_SHARED constexpr XoroshiroState operator()(XoroshiroState state) const {
    XoroshiroState sum{};
    for (int power = 0; power < 128; ++power, state.advance()) {
      sum.s0 ^= state.s0 & term(power);
      sum.s1 ^= state.s1 & term(power);
    }
    return sum;
  }

  u64 low, high;
};

// Each output gives its high half and then, if `Words` is 2, its low half. Subsequences start 2^64
// outputs apart.
template <u32 Words>
struct XoroshiroWords {
  static constexpr GeneratorTraits traits =
      Words == 2 ? plain_traits("xoroshiro128p", 65)
                 : plain_traits("xoroshiro128p-high", 64, "xoroshiro128p");

  // Both numbers start as the first output of SplitMix64.
  RNGCOUNT_SHARED static constexpr XoroshiroWords seeded(u64 seed) {
    u64 z = seed + 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    z ^= z >> 31;
    return {{z, z}, 0};
  }

  RNGCOUNT_SHARED constexpr u32 next() {
    const u64 output = state.s0 + state.s1;
    const u32 word = Words == 1 || taken == 0 ? high_half(output) : low_half(output);
    taken = (taken + 1) % Words;
    if (taken == 0) state.advance();
    return word;
  }

  struct Jump {
    XoroshiroPolynomial outputs;
    u32 words;  // after those outputs; fewer than one more output has

    RNGCOUNT_SHARED static constexpr Jump none() { return {{1, 0}, 0}; }
    RNGCOUNT_SHARED static constexpr Jump one_step() {
      return Words == 2 ? Jump{{1, 0}, 1} : Jump{{2, 0}, 0};
    }

    constexpr Jump then(const Jump& other) const {
      const XoroshiroPolynomial product = outputs.times(other.outputs);
      return {words + other.words < Words ? product : product.times_x(),
              (words + other.words) % Words};
    }

    RNGCOUNT_SHARED constexpr XoroshiroWords operator()(const XoroshiroWords& from) const {
      XoroshiroWords to{outputs(from.state), from.taken};
      if (words != 0) to.next();
      return to;
    }
  };

  XoroshiroState state;
  u32 taken;  // words of the current output
};

using Xoroshiro = XoroshiroWords<2>;
using XoroshiroHigh = XoroshiroWords<1>;

}  // namespace rngcount
