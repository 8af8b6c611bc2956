// MRG32k3a in lanes of doubles. Residues are signed, and at most a little over half the modulus,
// so every product and sum stays below 2^53 and is exact, with or without fused multiply-add.
// Three steps replace the three residues of a component one by one, so nothing has to move.

template <class Component>
HWY_INLINE Reals reduced(Reals whole) {
  constexpr double modulus = Component::modulus;
  const Reals quotient = hn::MulAdd(whole, splat(1 / modulus), splat(rounder)) - splat(rounder);
  return hn::NegMulAdd(quotient, splat(modulus), whole);
}

// The residues of one component, in `Count` vectors of lanes.
template <class Component, std::size_t Count>
struct Residues {
  using Stored = double[3][state_lanes];

  HWY_INLINE Residues(const Stored& from, std::size_t lane) {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < 3 * Count; ++k) {
      x[k / Count][k % Count] = load(from[k / Count] + lane + k % Count * real_lanes);
    }
  }

  HWY_INLINE void save(Stored& to, std::size_t lane) const {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < 3 * Count; ++k) {
      store(x[k / Count][k % Count], to[k / Count] + lane + k % Count * real_lanes);
    }
  }

  HWY_INLINE void replace(int oldest) {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < Count; ++k) {
      x[oldest][k] = reduced<Component>(
          hn::MulAdd(x[(oldest + Component::tap) % 3][k], splat(double{Component::factor}),
                     x[oldest][k] * splat(-double{Component::minus})));
    }
  }

  // The residues as unsigned words, from 0 to the modulus less one.
  HWY_INLINE Words canonical(int which, std::size_t first) const {
    const Words words = low_words(x[which] + first);
    return hn::IfThenElse(hn::Gt(words, splat(0x7FFFFFFFU)), words + splat(Component::modulus),
                          words);
  }

  Reals x[3][Count];
};

// A jump's matrix in halves of 16 bits, whose products with residues are exact.
template <class Component>
struct SplitMatrix {
  explicit SplitMatrix(const typename Component::Matrix& matrix) {
    for (int k = 0; k < 9; ++k) {
      high[k / 3][k % 3] = matrix.column[k / 3][k % 3] >> 16;
      low[k / 3][k % 3] = matrix.column[k / 3][k % 3] & 0xFFFF;
    }
  }

  HWY_INLINE void apply(double (&x)[3][state_lanes], std::size_t from, std::size_t to) const {
    const Reals old[3] = {load(x[0] + from), load(x[1] + from), load(x[2] + from)};
    for (int i = 0; i < 3; ++i) {
      Reals sum = splat(0.0);
      for (int k = 0; k < 3; ++k) sum = hn::MulAdd(old[k], splat(high[k][i]), sum);
      sum = reduced<Component>(sum) * splat(0x1p16);
      for (int k = 0; k < 3; ++k) sum = hn::MulAdd(old[k], splat(low[k][i]), sum);
      store(reduced<Component>(sum), x[i] + to);
    }
  }

  double high[3][3], low[3][3];
};

struct alignas(64) MrgStates {
  using G = Mrg32k3a;

  template <class Component>
  HWY_INLINE static double signed_residue(const Component& component, int k) {
    const u32 x = component.x[k];
    return static_cast<i32>(x - (x > Component::modulus / 2 ? Component::modulus : 0));
  }

  Mrg32k3a get(std::size_t lane) const {
    const auto residue = [](double x, u32 modulus) {
      return static_cast<u32>(x < 0 ? x + modulus : x);
    };
    Mrg32k3a state{};
    for (int k = 0; k < 3; ++k) {
      state.first.x[k] = residue(first[k][lane], G::First::modulus);
      state.second.x[k] = residue(second[k][lane], G::Second::modulus);
    }
    return state;
  }

  HWY_INLINE void set(std::size_t lane, const Mrg32k3a& state) {
    for (int k = 0; k < 3; ++k) {
      first[k][lane] = signed_residue(state.first, k);
      second[k][lane] = signed_residue(state.second, k);
    }
  }

  void jump(const Mrg32k3a::Jump& jump, std::size_t count, std::size_t to) {
    const SplitMatrix<G::First> first_matrix(jump.first);
    const SplitMatrix<G::Second> second_matrix(jump.second);
    for (std::size_t lane = 0; lane < count; lane += real_lanes) {
      first_matrix.apply(first, lane, to + lane);
      second_matrix.apply(second, lane, to + lane);
    }
  }

  double first[3][state_lanes];
  double second[3][state_lanes];
};

// A few vectors of lanes, in registers.
struct MrgGroup {
  static constexpr std::size_t lanes = in_flight * real_lanes;

  HWY_INLINE MrgGroup(const MrgStates& states, std::size_t lane)
      : first(states.first, lane), second(states.second, lane) {}

  HWY_INLINE void take_three_steps() {
    RNGCOUNT_UNROLL for (int k = 0; k < 3; ++k) first.replace(k), second.replace(k);
  }

  // Stores the words of the last three steps, and returns the greater of those and `top`.
  HWY_INLINE Words store_words(LaneWords* slices, std::size_t lane, Words top) const {
    RNGCOUNT_UNROLL for (int k = 0; k < 3; ++k) {
      RNGCOUNT_UNROLL for (std::size_t at = 0; at < lanes; at += word_lanes) {
        const Words x = first.canonical(k, at / real_lanes);
        const Words y = second.canonical(k, at / real_lanes);
        const Words words =
            hn::IfThenElse(hn::Gt(x, y), x - y, x - y + splat(Mrg32k3a::First::modulus));
        store(words, slices[k].word + lane + at);
        top = hn::Max(top, words);
      }
    }
    return top;
  }

  Residues<Mrg32k3a::First, in_flight> first;
  Residues<Mrg32k3a::Second, in_flight> second;
};

#include "cpu/tuned/mrg32k3a_filter-inl.hpp"

template <>
class LaneSource<Mrg32k3a> final : public SteppedSource<MrgStates, 3> {
 public:
  using SteppedSource::SteppedSource;

  static SourceCosts costs(const Job& /*job*/) {
    return {.word = 0.45,
            .rare_word = 0.2,
            .extra_window = 0.06,
            .jump = 3,
            .seeding = 10,
            .skip_ahead = 4'000,
            .plain_word = 6};
  }

  u32 generate(LaneWords* HWY_RESTRICT slices) override {
    Words top = splat(0U);
    for (std::size_t lane = 0; lane < lanes_; lane += MrgGroup::lanes) {
      MrgGroup group(states_, lane);
      group.take_three_steps();
      group.first.save(states_.first, lane);
      group.second.save(states_.second, lane);
      top = group.store_words(slices, lane, top);
    }
    return greatest(top);
  }

  bool sift(const Chunk& chunk, Sieve& sieve) override {
    start(chunk);
    MrgFilter(sieve).sift(states_, chunk);
    return true;
  }
};
