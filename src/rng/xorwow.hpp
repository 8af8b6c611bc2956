// XORWOW (Marsaglia, 2003), seeded as in cuRAND: a 160-bit xorshift plus a Weyl sequence.
#pragma once

#include "rng/traits.hpp"

struct curandStateXORWOW;

namespace rngcount {

struct Xorwow {
  using CurandState = curandStateXORWOW;
  static constexpr GeneratorTraits traits{
      .name = "xorwow", .curand_state = "curandStateXORWOW_t", .spacing_bits = 67};
  static constexpr u32 weyl_step = 362437;

  // The xorshift word that follows, from the oldest and the newest of the last five.
  RNGCOUNT_SHARED static constexpr u32 following(u32 oldest, u32 newest) {
    const u32 t = oldest ^ (oldest >> 2);
    return newest ^ (newest << 4) ^ t ^ (t << 1);
  }

  RNGCOUNT_SHARED static constexpr Xorwow seeded(u64 seed) {
    const u32 low = (low_half(seed) ^ 0xAAD26B49) * 1099087573U;
    const u32 high = (high_half(seed) ^ 0xF7DCEFDD) * 2591861531U;
    return {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            6615241 + low + high};
  }

  RNGCOUNT_SHARED constexpr u32 next() {
    const u32 word = following(v[0], v[4]);
    for (int k = 0; k < 4; ++k) v[k] = v[k + 1];
    v[4] = word;
    weyl += weyl_step;
    return word + weyl;
  }

  // n steps at once. A step is a linear map A over GF(2), which satisfies its characteristic
  // polynomial, so A^n is the remainder of x^n, of degree below 160, evaluated at A.
  struct Jump {
    u32 coefficients[5];
    u32 weyl;

    RNGCOUNT_SHARED static constexpr Jump none() { return {{1, 0, 0, 0, 0}, 0}; }
    RNGCOUNT_SHARED static constexpr Jump one_step() { return {{2, 0, 0, 0, 0}, weyl_step}; }

    // All ones if x^power is a term, else 0.
    RNGCOUNT_SHARED constexpr u32 term(int power) const {
      return 0 - (coefficients[power / 32] >> (power % 32) & 1);
    }

    // This jump, then the other: the product of the polynomials, by Horner's rule.
    constexpr Jump then(const Jump& other) const {
      constexpr u32 x160[5] = {0x00060001, 0x08610030, 0x00062121, 0x0F3C0035, 0x00000F0E};
      Jump product{{}, weyl + other.weyl};
      u32* const p = product.coefficients;
      for (int power = 159; power >= 0; --power) {
        const u32 overflow = product.term(159);
        const u32 add = other.term(power);
        for (int k = 4; k >= 0; --k) {
          const u32 carry = k > 0 ? p[k - 1] >> 31 : 0;
          p[k] = (p[k] << 1 | carry) ^ (x160[k] & overflow) ^ (coefficients[k] & add);
        }
      }
      return product;
    }

    RNGCOUNT_SHARED constexpr Xorwow operator()(Xorwow state) const {
      Xorwow sum{{}, state.weyl + weyl};
      for (u32 terms : coefficients) {
        for (int bit = 0; bit < 32; ++bit, terms >>= 1) {
          for (int k = 0; k < 5; ++k) sum.v[k] ^= state.v[k] & (0 - (terms & 1));
          state.next();
        }
      }
      return sum;
    }
  };

  u32 v[5];  // oldest first
  u32 weyl;
};

}  // namespace rngcount
