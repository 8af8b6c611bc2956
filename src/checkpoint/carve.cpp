#include "checkpoint/carve.hpp"

#include <algorithm>
#include <map>

namespace rngcount {
namespace {

// A line that moves down the turns of one tile. It tracks the gaps, which are the runs of streams
// that no removed tile covers at its turn. A gap that closes becomes a tile of the result.
class ScanLine {
 public:
  ScanLine(const Tile& whole, Region& rest) : rest_(rest) {
    open(whole.stream_begin, whole.stream_end, whole.turn_begin);
  }

  // Returns false if another removed tile already covers some of these streams.
  bool take(const Tile& tile) {
    const auto around = free_.lower_bound(tile.stream_end);
    if (around == free_.end() || around->second.stream_begin > tile.stream_begin) return false;
    const Tile gap = close(around, tile.turn_begin);
    open(gap.stream_begin, tile.stream_begin, tile.turn_begin);
    open(tile.stream_end, gap.stream_end, tile.turn_begin);
    return true;
  }

  void release(const Tile& tile) {
    u64 begin = tile.stream_begin, end = tile.stream_end;
    if (const auto left = free_.find(begin); left != free_.end()) {
      begin = close(left, tile.turn_end).stream_begin;
    }
    if (const auto right = free_.upper_bound(end);
        right != free_.end() && right->second.stream_begin == end) {
      end = close(right, tile.turn_end).stream_end;
    }
    open(begin, end, tile.turn_end);
  }

  void finish(u64 turn) {
    while (!free_.empty()) close(free_.begin(), turn);
  }

 private:
  using Gaps = std::map<u64, Tile>;  // by `stream_end`; no two touch

  void open(u64 stream_begin, u64 stream_end, u64 turn) {
    if (stream_begin < stream_end) free_[stream_end] = {stream_begin, stream_end, turn, turn};
  }

  Tile close(Gaps::iterator at, u64 turn) {
    Tile gap = at->second;
    free_.erase(at);
    gap.turn_end = turn;
    if (!gap.empty()) rest_.push_back(gap);
    return gap;
  }

  Gaps free_;
  Region& rest_;
};

// Where the line enters or leaves a removed tile.
struct Crossing {
  u64 turn;
  bool begins;  // within a turn, ends sort first
  std::size_t tile;

  auto operator<=>(const Crossing&) const = default;
};

}  // namespace

Carved carve(const Region& region, const Region& removed) {
  Carved carved;
  for (const Tile& whole : region) {
    std::vector<Crossing> crossings;
    for (std::size_t k = 0; k < removed.size(); ++k) {
      const Tile inside = intersection(whole, removed[k]);
      if (inside.empty()) continue;
      crossings.push_back({inside.turn_begin, true, k});
      crossings.push_back({inside.turn_end, false, k});
    }
    std::sort(crossings.begin(), crossings.end());

    ScanLine line(whole, carved.rest);
    for (const Crossing& crossing : crossings) {
      const Tile inside = intersection(whole, removed[crossing.tile]);
      if (!crossing.begins) {
        line.release(inside);
      } else if (!line.take(inside)) {
        return {{}, crossing.tile};
      }
    }
    line.finish(whole.turn_end);
  }
  return carved;
}

}  // namespace rngcount
