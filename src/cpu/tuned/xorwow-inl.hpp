// XORWOW in lanes. Five steps replace the five words of a state one by one, so nothing has to move.

HWY_INLINE Words following(Words oldest, Words newest) {
  const Words t = oldest ^ hn::ShiftRight<2>(oldest);
  return hn::Xor3(t ^ (t + t), newest, hn::ShiftLeft<4>(newest));
}

struct alignas(64) XorwowStates {
  using G = Xorwow;

  HWY_INLINE void set(std::size_t lane, const Xorwow& state) {
    for (int k = 0; k < 5; ++k) v[k][lane] = state.v[k];
    weyl[lane] = state.weyl;
  }

  void jump(const Xorwow::Jump& jump, std::size_t count, std::size_t to) {
    for (std::size_t lane = 0; lane < count; lane += word_lanes) {
      Words state[5], sum[5];
      for (int k = 0; k < 5; ++k) state[k] = load(v[k] + lane), sum[k] = splat(0U);
      for (int power = 0; power < 160; power += 5) {
        RNGCOUNT_UNROLL for (int oldest = 0; oldest < 5; ++oldest) {
          if (jump.term(power + oldest) != 0) {
            RNGCOUNT_UNROLL for (int k = 0; k < 5; ++k) sum[k] = sum[k] ^ state[(oldest + k) % 5];
          }
          state[oldest] = following(state[oldest], state[(oldest + 4) % 5]);
        }
      }
      for (int k = 0; k < 5; ++k) store(sum[k], v[k] + to + lane);
      store(load(weyl + lane) + splat(jump.weyl), weyl + to + lane);
    }
  }

  u32 v[5][state_lanes];
  u32 weyl[state_lanes];
};

#include "cpu/tuned/xorwow_sliced-inl.hpp"

template <>
class LaneSource<Xorwow> final : public SteppedSource<XorwowStates, 5> {
 public:
  using SteppedSource::SteppedSource;

  static SourceCosts costs(const Job& job) {
    const double rare_word = can_slice(job.streams, job.lattice.streams) ? 0.05 : 0.12;
    return {.word = 0.12,
            .rare_word = rare_word,
            .extra_window = 0.01,
            .jump = 18,
            .seeding = 0.8,
            .skip_ahead = 25'000,
            .plain_word = 2};
  }

  u32 generate(LaneWords* HWY_RESTRICT slices) override {
    const std::size_t lanes = round_up(lanes_, lane_group);
    Words top = splat(0U);
    for (std::size_t lane = 0; lane < lanes; lane += word_lanes) {
      Words weyl = load(states_.weyl + lane), newest = load(states_.v[4] + lane);
      RNGCOUNT_UNROLL for (int k = 0; k < 5; ++k) {
        newest = following(load(states_.v[k] + lane), newest);
        weyl = weyl + splat(Xorwow::weyl_step);
        store(newest, states_.v[k] + lane);
        store(newest + weyl, slices[k].word + lane);
        top = hn::Max(top, newest + weyl);
      }
      store(weyl, states_.weyl + lane);
    }
    return greatest(top);
  }

  // A short chunk does not make up for the cost of transposing its states.
  bool sift(const Chunk& chunk, Sieve& sieve) override {
    if (!can_slice(origins_.streams(), chunk.width) || chunk.length < 32) return false;
    const XorwowStates& states = origins_.of(chunk);
    for (std::size_t lane = 0; lane < chunk.width; lane += sliced_lanes) {
      sift_sliced(states, lane, chunk, sieve);
    }
    return true;
  }

 private:
  // Bit-slicing needs all streams to share their Weyl term, and most lanes to be in use.
  static bool can_slice(const Streams& streams, u64 width) {
    return streams.is_regular() && width > max_lanes / 2;
  }
};
