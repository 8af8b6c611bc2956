// The first state of every lane, for any generator that has a Jump.
#pragma once

#include <algorithm>

#include "gpu/generator_kernels.hpp"
#include "gpu/kernels/common.cuh"
#include "rng/skip_ahead.hpp"

namespace rngcount::gpu {

template <class Arguments>
void launch_setup(void (*kernel)(Arguments), u64 threads, cudaStream_t stream, Arguments args) {
  void* address = &args;
  check(
      cudaLaunchKernel(symbol(kernel), low_half(divide_up(threads, 128)), 128, &address, 0, stream),
      "launching a kernel");
}

template <class G>
struct SeedArguments {
  G* states;
  u32 count;
  u64 first_seed;
  bool skips;
  typename G::Jump jump;
};

// Makes the states of consecutive seeds, and moves each on by `jump` if `skips` is set.
template <class G>
__global__ void seed(const __grid_constant__ SeedArguments<G> args) {
  const u32 k = thread_id();
  if (k >= args.count) return;
  const G state = G::seeded(args.first_seed + k);
  args.states[k] = args.skips ? args.jump(state) : state;
}

template <class G>
struct RuleArguments {
  G* states;
  Streams streams;
  Tile tile;
  const DigitJumps<G>* jumps;
  typename G::Jump onward;
};

// Makes the state at the start of each stream of the tile, and moves it on by `onward`.
template <class G>
__global__ void seed_by_rule(const __grid_constant__ RuleArguments<G> args) {
  const u32 k = thread_id();
  if (k >= args.tile.width()) return;
  args.states[k] =
      args.onward(args.jumps->state_at(args.streams.start_of(args.tile.stream_begin + k)));
}

template <class G>
struct SpreadArguments {
  static constexpr u32 radix = std::min<u32>(32, 4000 / sizeof(typename G::Jump));
  static_assert(radix >= 2, "two jumps must fit in a kernel's 4 KB of arguments");

  G* states;
  u32 filled;
  u32 count;
  typename G::Jump jumps[radix];
};

// Fills states [filled, count) from those before: state j * filled + k is jumps[j] of state k.
template <class G>
__global__ void spread(const __grid_constant__ SpreadArguments<G> args) {
  const u32 k = args.filled + thread_id();
  if (k >= args.count) return;
  const auto jump = args.jumps[k / args.filled];
  args.states[k] = jump(args.states[k % args.filled]);
}

// Extends the first `filled` states to `count` states. State k + filled is `jump` of state k.
template <class G>
void spread_states(G* states, u64 filled, u64 count, typename G::Jump jump, cudaStream_t stream) {
  constexpr u32 radix = SpreadArguments<G>::radix;
  for (; filled < count; filled *= radix) {
    const u64 end = std::min(count, filled * radix);
    SpreadArguments<G> args{states, low_half(filled), low_half(end), {G::Jump::none()}};
    for (u32 k = 1; k * filled < end; ++k) args.jumps[k] = args.jumps[k - 1].then(jump);
    if (end < count) jump = args.jumps[radix - 1].then(jump);
    launch_setup(spread<G>, end - filled, stream, args);
  }
}

// Each of these two makes the states of the first segment, `word` words past the streams' starts,
// in memory that has room for all lanes.
template <class G>
G* states_in_order(const Lanes& lanes, u64 word, Buffer& memory, cudaStream_t stream) {
  G* const states = memory.reserve<G>(lanes.count);
  const Streams& streams = lanes.streams;
  const u64 first = lanes.tile.stream_begin;
  const u32 seeded = streams.seed_per_stream ? lanes.width : 1;
  const bool skips = streams.subsequence_of(first) != 0 || streams.offset_of(first) + word != 0;
  launch_setup(seed<G>, seeded, stream,
               SeedArguments<G>{states, seeded, streams.seed_of(first), skips,
                                skip_to<G>(streams, first, word)});
  spread_states(states, seeded, lanes.width, skip_subsequences<G>(1), stream);
  return states;
}

template <class G>
G* states_by_rule(const Lanes& lanes, u64 word, Buffer& memory, cudaStream_t stream) {
  using Jumps = DigitJumps<G>;
  static_assert(sizeof(Jumps) % alignof(G) == 0, "the states follow the jumps in one buffer");
  auto* const jumps = static_cast<Jumps*>(
      static_cast<void*>(memory.reserve<char>(sizeof(Jumps) + sizeof(G) * lanes.count)));
  G* const states = static_cast<G*>(static_cast<void*>(jumps + 1));
  check(cudaMemcpyAsync(jumps, &Jumps::shared(), sizeof(Jumps), cudaMemcpyHostToDevice, stream),
        "copying to the device");
  launch_setup(seed_by_rule<G>, lanes.width, stream,
               RuleArguments<G>{states, lanes.streams, lanes.tile, jumps, skip_words<G>(word)});
  return states;
}

template <class G>
void make_states(Lanes& lanes, u32 step_words, Buffer& memory, cudaStream_t stream) {
  const u64 word = lanes.first_step * step_words;
  G* const states = lanes.streams.rule != nullptr ? states_by_rule<G>(lanes, word, memory, stream)
                                                  : states_in_order<G>(lanes, word, memory, stream);
  spread_states(states, lanes.width, lanes.count,
                skip_words<G>(u64{lanes.segment_steps} * step_words), stream);
  lanes.starts = states;
}

template <class G>
LaneSetup state_setup() {
  LaneSetup setup{make_states<G>, {symbol(seed<G>), symbol(spread<G>)}};
  setup.cost = 200;
  return setup;
}

}  // namespace rngcount::gpu
