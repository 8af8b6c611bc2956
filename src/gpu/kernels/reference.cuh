// The plain cuRAND program: one thread to a stream, `curand_init`, a grid-stride loop over cuRAND's
// own calls, and `atomicAdd`. It shares no generator code with the fast kernels, which it checks.
#pragma once

#include <curand_kernel.h>

#include "gpu/kernels/sink.cuh"

namespace rngcount::gpu {

// The program's `sample(state, place, live, sink)` makes one sample's draws, and gives the sink its
// outputs if `live`. If a tile starts on the second normal of a pair, the loop starts one turn
// early, so that cuRAND has cached it.
template <class State, class Program>
RNGCOUNT_DEVICE void reference(const EvaluateArguments& args) {
  const Streams& streams = args.lanes.streams;
  const Tile& tile = args.lanes.tile;
  const u64 thread = tile.stream_begin + u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread >= tile.stream_end) return;

  const u64 step = tile.turn_begin / Program::turns;
  State state;
  curand_init(streams.seed_of(thread), streams.subsequence_of(thread),
              streams.offset_of(thread) + step * Program::words, &state);

  Sink<Program, u64, StoredGroups> sink{args};
  for (u64 turn = step * Program::turns; turn < tile.turn_end; ++turn) {
    Program::sample(&state, {thread, turn}, Program::turns == 1 || turn >= tile.turn_begin, sink);
    sink.flush();
  }
  for (int k = 0; k < Program::counted; ++k) atomic_add(args.counts + k, sink.counts[k]);
  for (int k = 0; k < Program::summed; ++k) sink.add_sum(k, sink.sums[k]);
}

// The next word, without advancing the state. It lets one draw be read both as a word and as a
// uniform, which for some generators does not follow from the word.
template <class State>
RNGCOUNT_DEVICE unsigned peek_word(State state) {
  return curand(&state);
}

}  // namespace rngcount::gpu
