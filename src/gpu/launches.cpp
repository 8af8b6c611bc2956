#include "gpu/launches.hpp"

#include <algorithm>

namespace rngcount::gpu {
namespace {

constexpr u64 max_lanes = u64{1} << 22;
constexpr u64 usual_state_bytes = 24;  // memory for larger states is taken at the first launch
constexpr u64 max_segment_steps = u64{1} << 20;  // so that a block's 32-bit counts cannot wrap
constexpr u64 max_segment_blocks = max_segment_steps / 32;  // of eight streams and four words
constexpr u64 max_block_lanes = u64{1} << 30;               // which need no states

// The distance from x to the next multiple of 2^32.
u64 until_carry(u64 x) { return (u64{1} << 32) - low_half(x); }

// The number of segments for which the launch ends soonest. Blocks run in waves; the last wave
// drains unevenly, and each lane costs some steps' worth of set-up.
u64 best_segments(u64 width, u64 steps, u64 resident_lanes, const LaunchShape& shape) {
  const u64 fewest = divide_up(steps, shape.by_blocks ? max_segment_blocks : max_segment_steps);
  const u64 most = std::min(divide_up(steps, shape.step_multiple),
                            (shape.by_blocks ? max_block_lanes : max_lanes) / width);
  const auto time = [&](u64 segments) {
    const auto waves = static_cast<double>(divide_up(segments * width, resident_lanes));
    return (waves + shape.drain) *
           (static_cast<double>(divide_up(steps, segments)) + shape.setup.cost);
  };
  u64 best = fewest;
  for (u64 waves = 1; waves <= 128; ++waves) {
    const u64 segments = std::max(fewest, std::min(waves * resident_lanes / width, most));
    if (time(segments) < time(best)) best = segments;
  }
  return best;
}

// The most turns from `turn` on that one launch of this width may take.
u64 launch_turns(const Streams& streams, u64 turn, u64 width, const LaunchShape& shape) {
  if (shape.by_blocks) {
    const u64 words =
        std::min({until_carry(streams.offset + turn * shape.step_words), shape.setup.max_words,
                  max_block_lanes / width * max_segment_blocks});
    return words / shape.step_words;
  }
  const u64 steps = std::min(max_lanes / width * max_segment_steps,
                             shape.setup.max_words / std::max(shape.step_words, 1U));
  return std::clamp<u64>(shape.most_places / width, 1, (steps - 1) * shape.step_turns);
}

}  // namespace

GeneratorKernels kernels_for(const Job& job, const Device& device) {
  const auto* const evaluation = std::get_if<Evaluation>(&job.question);
  if (evaluation != nullptr && evaluation->step.words == 0) return {};
  return kernels_for(job.generator,
                     {job.streams, job.lattice.streams, device.fast_fp64, device.byte_matrices});
}

void preload(Context& context, const LaneSetup& setup) {
  if (setup.kernels.empty()) return;
  context.starts.reserve<std::byte>(usual_state_bytes * max_lanes);
  for (const Symbol kernel : setup.kernels) context.precompiled(kernel, 0);
}

Streams streams_for_launch(Context& context, const Job& job, const Tile& tile) {
  Streams streams = job.streams;
  if (streams.rule == nullptr) return streams;
  std::vector<Start> starts(tile.width());
  streams.list_starts(tile.stream_begin, tile.width(), starts.data());
  streams.listed = context.listed_starts.upload<Start>(starts, context.stream);
  streams.first_listed = tile.stream_begin;
  return streams;
}

void for_each_launch(Context& context, const Job& job, const Tile& tile, const Function& function,
                     const LaunchShape& shape,
                     const std::function<void(const Lanes&, u64)>& launch) {
  const u64 block_lanes = u64{function.threads} * shape.thread_lanes;
  const u64 resident_lanes = context.resident_blocks(function) * block_lanes;
  const u64 max_width =
      resident_lanes < max_lanes ? max_lanes / resident_lanes * resident_lanes : max_lanes;

  for (Tile part = tile; part.stream_begin < tile.stream_end; part.stream_begin = part.stream_end) {
    u64 part_width =
        std::min(max_width, job.streams.level_width(part.stream_begin, tile.stream_end));
    if (shape.by_blocks)
      part_width = std::min(part_width, until_carry(job.streams.subsequence_of(part.stream_begin)));
    part.stream_end = part.stream_begin + part_width;
    const Streams streams = streams_for_launch(context, job, part).level_with(part.stream_begin);
    const u64 width = round_up(part_width, shape.width_multiple);

    for (part.turn_begin = tile.turn_begin; part.turn_begin < tile.turn_end;
         part.turn_begin = part.turn_end) {
      part.turn_end =
          part.turn_begin + std::min(tile.turn_end - part.turn_begin,
                                     launch_turns(streams, part.turn_begin, width, shape));
      Lanes lanes{};
      lanes.streams = streams;
      lanes.tile = part;
      const u64 shift = shape.by_blocks ? streams.offset : 0;
      const u64 scale = shape.by_blocks ? shape.step_words : 1;
      const u64 per_step = shape.by_blocks ? 4 : shape.step_turns;
      lanes.first_step = (shift + part.turn_begin * scale) / per_step;
      lanes.end_step = (shift + part.turn_end * scale - 1) / per_step + 1;
      const u64 steps = lanes.end_step - lanes.first_step;
      const u64 length = divide_up(steps, best_segments(width, steps, resident_lanes, shape));
      lanes.segment_steps = low_half(round_up(length, shape.step_multiple));
      const u64 segments = divide_up(steps, lanes.segment_steps);
      lanes.width = low_half(width);
      lanes.count = low_half(width * segments);
      if (shape.setup.run != nullptr) {
        shape.setup.run(lanes, shape.step_words, context.starts, context.stream);
      }
      launch(lanes, divide_up(lanes.count, block_lanes));
    }
  }
}

TileHints device_hints(const Device& device, u64 cost) {
  // A scan takes a few milliseconds over this on any card.
  const u64 first_size = (u64{device.multiprocessors} << 25) / cost;
  return {.first_size = first_size,
          .least_size = first_size / 8,
          .width_step = 1024,
          .height = u64{1} << 16,
          .seconds = 0.1};
}

}  // namespace rngcount::gpu
