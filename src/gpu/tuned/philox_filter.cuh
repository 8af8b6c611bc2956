// The scan for rare Philox words, in streams that share a seed. A thread keeps only running maxima,
// and makes the blocks of a pass again, plainly, when one of those reaches a window.
#pragma once

#include "gpu/kernels/filter.cuh"
#include "gpu/tuned/philox_phases.cuh"

namespace rngcount::gpu {

__noinline__ inline __device__ void offer_pass(const FilterArguments& args, u32 step) {
  const Streams& streams = args.lanes.streams;
#pragma unroll 1
  for (u32 k = 0; k < PhiloxPass::streams * PhiloxPass::steps; ++k) {
    const u64 stream = PhiloxPass::first_stream(args.lanes) + k % PhiloxPass::streams;
    const u64 number = args.lanes.first_step + step + k / PhiloxPass::streams;
    const Philox::Block block = Philox::block(streams.seed, streams.subsequence + stream, number);
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      offer(args, {stream, 4 * number + j - streams.offset}, block.word[j]);
    }
  }
}

template <int Windows, bool Fp64>
__global__ void __launch_bounds__(PhiloxPass::threads, 1)
    philox_filter(const __grid_constant__ FilterArguments args) {
  if (PhiloxPass::first_lane() >= args.lanes.count) return;
  WindowWatch<Windows, 4> watch(args);
  const u32 begin = PhiloxPass::first_step(args.lanes);
  run_passes<Fp64>(
      args.lanes, begin, opaque(begin + args.lanes.segment_steps),
      [&](int k, u32 /*step*/, const Philox::Block& block) {
        watch.see(block.word[1], block.word[3], k % 2);
        watch.see(block.word[2], block.word[0], 2 + k % 2);
      },
      [&](u32 step) {
        if (!__any_sync(all_lanes, watch.take_alarm())) return;
        offer_pass(args, step);
        __syncwarp();
      });
}

}  // namespace rngcount::gpu
