// The words of one lane, `Words` to a step, as `walk` wants them: in unrolled groups of steps
// wherever `groups_ahead` allows, and a step at a time elsewhere. Where a step is one word,
// `replay().word(step)` gives the words from that point on again, in order.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

// The fewest steps that hold a multiple of `period` words, and about `wanted` words if they fit.
__host__ __device__ constexpr int group_steps_for(int words, int period, int wanted) {
  if (words == 0) return 1;
  int steps = 1;
  while (steps * words % period != 0) ++steps;
  return steps * words < wanted ? wanted / (steps * words) * steps : steps;
}

// For programs that draw nothing.
template <int Steps>
struct NoSource {
  static constexpr int words = 0, group_steps = Steps;

  RNGCOUNT_DEVICE NoSource(const Lanes&, u32) {}
  RNGCOUNT_DEVICE u32 groups_ahead(u64, u32 wanted) { return wanted; }
  RNGCOUNT_DEVICE void group(u32*) {}
  RNGCOUNT_DEVICE void step(u64, u32*) {}
};

// Any generator that steps from a stored state. After `Period` words its state is back in the
// registers in which it started.
template <class Stepper, int Words, int Period, int Wanted>
class SteppedSource {
 public:
  static constexpr int words = Words;
  static constexpr int group_steps = Words > Wanted ? 1 : group_steps_for(Words, Period, Wanted);

  RNGCOUNT_DEVICE SteppedSource(const Lanes& lanes, u32 lane)
      : stepper_(static_cast<const typename Stepper::State*>(lanes.starts)[lane]) {}

  RNGCOUNT_DEVICE u32 groups_ahead(u64, u32 wanted) { return wanted; }
  RNGCOUNT_DEVICE void group(u32* raw) { fill<group_steps * Words>(raw); }
  RNGCOUNT_DEVICE void step(u64, u32* raw) { fill<Words>(raw); }
  RNGCOUNT_DEVICE auto replay() const { return stepper_.replay(); }

 private:
  template <int N>
  RNGCOUNT_DEVICE void fill(u32* raw) {
#pragma unroll
    for (int k = 0; k < N; ++k) raw[k] = stepper_.next();
  }

  Stepper stepper_;
};

template <class G>
struct PlainStepper {
  using State = G;
  G state;

  RNGCOUNT_DEVICE explicit PlainStepper(const G& start) : state(start) {}
  RNGCOUNT_DEVICE u32 next() { return state.next(); }
  RNGCOUNT_DEVICE PlainStepper replay() const { return *this; }
  RNGCOUNT_DEVICE u32 word(u64) { return state.next(); }
};

// A family of sources has one `Source` for each kind of step. A step takes `Words` words, and a
// group starts `Phase` words into one of the generator's blocks. Groups grow with `Unroll`, which
// starts at 0; light work is fastest at 4 or 5.
struct NoSources {
  template <int Words, int Phase, int Unroll>
  using Source = NoSource<(Unroll > 0 ? Unroll : 1)>;
};

// A group has about `GroupWords` words when `Unroll` is 4.
template <class Stepper, int Period, int GroupWords>
struct SteppedSources {
  template <int Words, int Phase, int Unroll>
  using Source = SteppedSource<Stepper, Words, Period, GroupWords * Unroll / 4>;
};

}  // namespace rngcount::gpu
