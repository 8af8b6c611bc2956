// MRG32k3a for cards with a fast FP64 unit.
#pragma once

#include "gpu/kernels/common.cuh"
#include "rng/mrg32k3a.hpp"

namespace rngcount::gpu {

// A component of MRG32k3a in six instructions. The FP64 unit estimates the quotient
// v = (a * x - b * y) / m, where |v| < 2^21, to 30 binary places, by adding it to 1.5 * 2^22. The
// remainder is then small, so 32-bit arithmetic gives it exactly. The estimate is always low, by
// less than 2^-28, so the remainder lies in [0, m + 16): not always reduced, but a valid state.
template <class Component>
class EstimatedComponent {
 public:
  RNGCOUNT_DEVICE explicit EstimatedComponent(const Component& start) {
#pragma unroll
    for (int k = 0; k < 3; ++k) x_[k] = Padded{start.x[k], opaque(threadIdx.y)}.denormal();
  }

  RNGCOUNT_DEVICE static u32 reduced(u32 x) { return min(x, x - Component::modulus); }
  RNGCOUNT_DEVICE Component state() const { return {{word(0), word(1), word(2)}}; }

  RNGCOUNT_DEVICE u32 next() {
    // With factors of 2^1000 on the denormals, all sums carry 2^-74.
    constexpr double scale = 0x1p1000 / Component::modulus;
    constexpr double start = (0x1.8p22 - 0x1p-30) * 0x1p-74;
    double x = x_[0];
    const double estimate = __fma_rd(x_[Component::tap], Component::factor * scale,
                                     __fma_rd(x, -(Component::minus * scale), start));
    const u32 quotient = __funnelshift_r(__double2loint(estimate), __double2hiint(estimate), 30);
    // In one statement, so that the new word takes the register below the old one's zero.
    asm("{ .reg .u32 word, zero; mov.b64 {word, zero}, %0;"
        "  mad.lo.u32 word, word, %1, %2; mad.lo.u32 word, %3, %4, word;"
        "  mad.lo.u32 word, %5, %6, word; mov.b64 %0, {word, zero}; }"
        : "+d"(x)
        : "n"(0 - Component::minus), "r"(correction_), "r"(word(Component::tap)),
          "n"(Component::factor), "r"(quotient), "n"(0 - Component::modulus));
    x_[0] = x_[1];
    x_[1] = x_[2];
    x_[2] = x;
    return word(2);
  }

 private:
  // What `quotient` reads when v is 0: bits 30 to 61 of 1.5 * 2^(22 - 74).
  static constexpr u32 quotient_zero = (1023U + 22 - 74) << 22 | 1U << 21;

  RNGCOUNT_DEVICE u32 word(int k) const { return static_cast<u32>(__double2loint(x_[k])); }

  double x_[3];  // padded words, oldest first
  u32 correction_ = opaque(Component::modulus * quotient_zero);
};

struct EstimatedMrgStepper {
  using State = Mrg32k3a;
  using First = EstimatedComponent<Mrg32k3a::First>;
  using Second = EstimatedComponent<Mrg32k3a::Second>;

  // Unreduced words are cheaper to copy than the padded state.
  struct Replay {
    Mrg32k3a state;

    RNGCOUNT_DEVICE u32 word(u64) {
      for (u32& x : state.first.x) x = First::reduced(x);
      for (u32& x : state.second.x) x = Second::reduced(x);
      return state.next();
    }
  };

  First first;
  Second second;

  RNGCOUNT_DEVICE explicit EstimatedMrgStepper(const Mrg32k3a& start)
      : first(start.first), second(start.second) {}
  RNGCOUNT_DEVICE u32 next() {
    return Mrg32k3a::combine(First::reduced(first.next()), Second::reduced(second.next()));
  }
  RNGCOUNT_DEVICE Replay replay() const { return {{first.state(), second.state()}}; }
};

}  // namespace rngcount::gpu
