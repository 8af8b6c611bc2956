#include "cpu/chunk.hpp"

namespace rngcount::cpu {
namespace {

// Keeps every count of words within a chunk far from overflow.
constexpr u64 max_height = u64{1} << 40;

// From this height on, idle lanes cost more than starting another chunk.
constexpr u64 tall_height = 4096;

std::size_t next_width(u64 streams, u64 height) {
  if (streams >= max_lanes) return max_lanes;
  return height >= tall_height && streams > lane_group ? streams - streams % lane_group : streams;
}

Chunk cut(u64 stream, u64 step, std::size_t width, u64 height) {
  u64 length = divide_up(height, max_lanes / width);
  // With an odd multiple of 4, the segments' stored values do not compete for cache sets.
  if (length < height) length = std::min(height, round_up(length, 4) | 4);
  return {stream, step, width, divide_up(height, length), length, height};
}

}  // namespace

bool for_each_chunk(const Streams& streams, const Tile& steps,
                    const std::function<bool(const Chunk&)>& visit) {
  for (u64 step = steps.turn_begin; step < steps.turn_end;) {
    const u64 height = std::min(max_height, steps.turn_end - step);
    for (u64 stream = steps.stream_begin; stream < steps.stream_end;) {
      const std::size_t width = next_width(streams.level_width(stream, steps.stream_end), height);
      if (!visit(cut(stream, step, width, height))) return false;
      stream += width;
    }
    step += height;
  }
  return true;
}

}  // namespace rngcount::cpu
