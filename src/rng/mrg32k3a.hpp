// MRG32k3a (L'Ecuyer, 1999), seeded as in cuRAND: the difference of two third-order recurrences.
#pragma once

#include "rng/traits.hpp"

struct curandStateMRG32k3a;

namespace rngcount {

// x[n] = (Factor * x[n - 3 + Tap] - Minus * x[n - 3]) mod Modulus
template <u32 Modulus, u32 Factor, int Tap, u32 Minus>
struct MrgComponent {
  static constexpr u32 modulus = Modulus, factor = Factor, minus = Minus;
  static constexpr int tap = Tap;

  // A number below 2^48 with the same residue as x. It is that small because the modulus is within
  // 2^15 of 2^32.
  RNGCOUNT_SHARED static constexpr u64 folded(u64 x) {
    return wide_product(high_half(x), 0 - modulus) + low_half(x);
  }

  // x mod modulus, for x below 2^54.
  RNGCOUNT_SHARED static constexpr u32 reduced(u64 x) {
    if constexpr (0 - modulus >= 1 << 9) x = folded(x);
    const u32 sum = high_half(x) * (0 - modulus) + low_half(x);
    return sum < low_half(x) || sum >= modulus ? sum - modulus : sum;
  }

  RNGCOUNT_SHARED static constexpr u32 times(u32 a, u32 b) {
    return reduced(folded(wide_product(a, b)));
  }

  RNGCOUNT_SHARED constexpr u32 next() {
    const u64 sum = wide_product(factor, x[tap]) + wide_product(minus, modulus - x[0]);
    x[0] = x[1];
    x[1] = x[2];
    return x[2] = reduced(sum);
  }

  // n steps at once: column k is where the k-th unit vector goes.
  struct Matrix {
    u32 column[3][3];

    RNGCOUNT_SHARED static constexpr Matrix after_steps(int steps) {
      Matrix matrix{};
      for (int k = 0; k < 3; ++k) {
        MrgComponent unit{};
        unit.x[k] = 1;
        for (int step = 0; step < steps; ++step) unit.next();
        for (int i = 0; i < 3; ++i) matrix.column[k][i] = unit.x[i];
      }
      return matrix;
    }

    RNGCOUNT_SHARED constexpr MrgComponent operator()(const u32 (&state)[3]) const {
      MrgComponent image{};
      for (int i = 0; i < 3; ++i) {
        u64 sum = 0;
        for (int k = 0; k < 3; ++k) sum += folded(wide_product(column[k][i], state[k]));
        image.x[i] = reduced(sum);
      }
      return image;
    }

    constexpr Matrix then(const Matrix& other) const {
      Matrix product{};
      for (int k = 0; k < 3; ++k) {
        const MrgComponent image = other(column[k]);
        for (int i = 0; i < 3; ++i) product.column[k][i] = image.x[i];
      }
      return product;
    }
  };

  u32 x[3];  // oldest first
};

// Its raw output runs from 1 to 4294967087; `curand()` rescales that to 32 bits.
struct Mrg32k3a {
  using First = MrgComponent<4294967087, 1403580, 1, 810728>;
  using Second = MrgComponent<4294944443, 527612, 2, 1370589>;
  using CurandState = curandStateMRG32k3a;

  // cuRAND's skip-ahead table ends at 2^51. Beyond it, its streams are all zero or undefined.
  static constexpr GeneratorTraits traits{.name = "mrg32k3a",
                                          .curand_state = "curandStateMRG32k3a_t",
                                          .spacing_bits = 76,
                                          .subsequence_bits = 51,
                                          .first_word = 1,
                                          .last_word = First::modulus};

  static constexpr u64 seed_salt = 0xAAAAAAAA55555555;
  static constexpr bool has_slow_steps = true;  // see cpu/read_ahead.hpp

  RNGCOUNT_SHARED static constexpr Mrg32k3a seeded(u64 seed) {
    constexpr u32 base = 12345;
    const u32 low = seed == 0 ? 1 : low_half(seed ^ seed_salt);
    const u32 high = seed == 0 ? 1 : high_half(seed ^ seed_salt);
    return {{{First::times(low, base), First::times(high, base), First::times(low, base)}},
            {{Second::times(high, base), Second::times(low, base), Second::times(high, base)}}};
  }

  RNGCOUNT_SHARED static constexpr u32 combine(u32 first, u32 second) {
    return first - second + (first <= second ? First::modulus : 0);
  }

  RNGCOUNT_SHARED constexpr u32 next() { return combine(first.next(), second.next()); }

  struct Jump {
    First::Matrix first;
    Second::Matrix second;

    RNGCOUNT_SHARED static constexpr Jump none() {
      return {First::Matrix::after_steps(0), Second::Matrix::after_steps(0)};
    }
    RNGCOUNT_SHARED static constexpr Jump one_step() {
      return {First::Matrix::after_steps(1), Second::Matrix::after_steps(1)};
    }
    constexpr Jump then(const Jump& other) const {
      return {first.then(other.first), second.then(other.second)};
    }
    RNGCOUNT_SHARED constexpr Mrg32k3a operator()(const Mrg32k3a& state) const {
      return {first(state.first.x), second(state.second.x)};
    }
  };

  First first;
  Second second;
};

}  // namespace rngcount
