// The unit of work: a rectangle of streams and rows.
#pragma once

#include "rng/lattice.hpp"

namespace rngcount {

struct Tile {
  u64 stream_begin = 0, stream_end = 0;
  u64 row_begin = 0, row_end = 0;

  RNGCOUNT_SHARED constexpr u64 width() const { return stream_end - stream_begin; }
  RNGCOUNT_SHARED constexpr u64 height() const { return row_end - row_begin; }
  RNGCOUNT_SHARED constexpr u64 size() const { return width() * height(); }
  RNGCOUNT_SHARED constexpr bool empty() const {
    return stream_begin >= stream_end || row_begin >= row_end;
  }
  RNGCOUNT_SHARED constexpr bool contains(Place at) const {
    return at.stream - stream_begin < width() && at.row - row_begin < height();
  }
  bool operator==(const Tile&) const = default;
};

}  // namespace rngcount
