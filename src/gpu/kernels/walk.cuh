// The loop that every word-wise kernel shares: one thread takes one lane through its steps.
#pragma once

#include "gpu/kernels/sources.cuh"

namespace rngcount::gpu {

// A visitor has:
//   turns                     the turns in a step
//   takes_groups              false to see single steps only
//   group(source, place)      takes the source's next group, all of whose turns are in the tile
//   single_step(raw, place)   one step, which may have a turn outside the tile
//   flush()                   folds running sums in, at least once in 2048 steps and at the end
template <class Source, class Visitor>
RNGCOUNT_DEVICE void walk(const Lanes& lanes, Visitor& visitor) {
  constexpr u32 group_steps = Source::group_steps;
  constexpr u64 turns = Visitor::turns;
  const u32 lane = thread_id();
  if (lane >= lanes.count) return;

  Source source(lanes, lane);
  const u64 stream = lanes.stream(lane);
  u64 step = lanes.begin(lane);
  const u64 end = step + lanes.steps(lane);
  const u64 whole_end = min(end, lanes.tile.turn_end / turns);
  while (step < end) {
    const u32 whole = step * turns < lanes.tile.turn_begin ? 0 : low_half(whole_end - step);
    const u32 groups =
        Visitor::takes_groups ? source.groups_ahead(step, min(whole, 2048) / group_steps) : 0;
    if constexpr (Visitor::takes_groups) {
#pragma unroll 1
      for (u32 group = 0; group < groups; ++group) {
        visitor.group(source, {stream, (step + group * group_steps) * turns});
      }
    }
    step += groups * group_steps;
    if (groups == 0) {
      u32 raw[Source::words + 1];
      source.step(step, raw);
      visitor.single_step(raw, {stream, step++ * turns});
    }
    visitor.flush();
  }
}

}  // namespace rngcount::gpu
