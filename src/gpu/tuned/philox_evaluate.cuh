// A light compiled Step on the passes of philox_phases.cuh. A block holds whole steps of one turn.
#pragma once

#include "gpu/kernels/evaluate.cuh"
#include "gpu/tuned/philox_phases.cuh"

namespace rngcount::gpu {

template <class Program, class Groups>
RNGCOUNT_DEVICE void evaluate_in_passes(const EvaluateArguments& args) {
  constexpr u32 block_turns = 4 / Program::words;
  const Lanes& lanes = args.lanes;
  Evaluator<Program, Groups> evaluator{{args}};
  const u64 first_stream = PhiloxPass::first_stream(lanes);
  const auto place_of = [&](u32 k, u32 step, u32 turn) {
    return Place{first_stream + k, (lanes.first_step + step) * block_turns + turn -
                                       lanes.streams.offset / Program::words};
  };

  // Passes take the blocks whose samples are all in the tile. The rest go one by one.
  const u32 lane = PhiloxPass::first_lane();
  const u32 segment = lane < lanes.count ? PhiloxPass::first_step(lanes) : 0;
  const u32 segment_end = lane < lanes.count ? segment + lanes.steps(lane) : 0;
  u32 begin = segment, end = segment_end;
  if (begin < end && !lanes.tile.contains(place_of(0, begin, 0))) ++begin;
  if (begin < end && !lanes.tile.contains(place_of(0, end - 1, block_turns - 1))) --end;
  if (first_stream + PhiloxPass::streams > lanes.tile.stream_end) end = begin;
  end -= (end - begin) % PhiloxPass::steps;

  run_passes<true>(
      lanes, begin, end,
      [&](int k, u32 step, const Philox::Block& block) {
#pragma unroll
        for (u32 turn = 0; turn < block_turns; ++turn)
          Program::run(block.word + turn * Program::words, place_of(k, step, turn), ~0U, evaluator);
      },
      [&](u32) { evaluator.flush(); });

#pragma unroll 1
  for (u32 step = segment; step < segment_end; ++step) {
    if (step == begin) step = end;
#pragma unroll 1
    for (u32 k = 0;
         step < segment_end && k < PhiloxPass::streams && first_stream + k < lanes.tile.stream_end;
         ++k) {
      const Philox::Block block =
          plain_block(lanes.streams.seed, lanes.streams.subsequence + first_stream + k,
                      lanes.first_step + step);
#pragma unroll 1
      for (u32 turn = 0; turn < block_turns; ++turn)
        evaluator.single_step(block.word + turn * Program::words, place_of(k, step, turn));
    }
    evaluator.flush();
  }
  add_totals<Program>(evaluator);
}

}  // namespace rngcount::gpu
