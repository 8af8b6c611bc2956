// How a tile is laid over vector lanes. A lane is one stream's run of consecutive steps (for a
// Scan, turns), and all lanes of a chunk advance together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "job/tile.hpp"
#include "rng/streams.hpp"

namespace rngcount::cpu {

constexpr std::size_t max_lanes = 512;

// Kernels work on whole groups of lanes. What they compute past a chunk's own lanes is never read.
constexpr std::size_t lane_group = 64;

// One raw word of every lane.
struct alignas(64) LaneWords {
  u32 word[max_lanes];
};

// Narrow chunks fill their lanes by cutting each stream into segments of `length` steps. Lane
// `segment * width + k` belongs to the k-th stream, so the lanes that end early are the last ones.
struct Chunk {
  u64 first_stream = 0;
  u64 first_step = 0;
  std::size_t width = 0;
  std::size_t segments = 0;
  u64 length = 0;  // a multiple of 4 if there are several segments, to align four-word blocks
  u64 height = 0;  // the steps of all segments together

  std::size_t lanes() const { return width * segments; }
  std::size_t padded_lanes() const { return round_up(lanes(), lane_group); }

  // How many lanes have a `step`-th step.
  std::size_t lanes_at(u64 step) const {
    return lanes() - ((segments - 1) * length + step < height ? 0 : width);
  }

  // A lane's stream, and its `step`-th step as counted from the start of that stream.
  Place place(std::size_t lane, u64 step) const {
    return {first_stream + lane % width, first_step + lane / width * length + step};
  }

  // Calls `visit(lane, place(lane, step))` for the first `count` lanes, without dividing.
  template <class Visitor>
  [[gnu::always_inline]] void for_each_lane(std::size_t count, u64 step,
                                            const Visitor& visit) const {
    const Chunk chunk = *this;  // a copy, which the visitor's stores cannot alias
    for (std::size_t first = 0; first < count; first += chunk.width, step += chunk.length) {
      const std::size_t streams = std::min(chunk.width, count - first);
      for (std::size_t k = 0; k < streams; ++k) {
        visit(first + k, Place{chunk.first_stream + k, chunk.first_step + step});
      }
    }
  }
};

// Visits chunks that cover a tile of streams and steps. It stops and returns false if `visit` does.
// All streams of a chunk have the same offset.
bool for_each_chunk(const Streams& streams, const Tile& steps,
                    const std::function<bool(const Chunk&)>& visit);

}  // namespace rngcount::cpu
