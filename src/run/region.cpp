#include "run/region.hpp"

#include <algorithm>
#include <utility>

namespace rngcount {
namespace {

using Wide = unsigned __int128;

// The places before sample `index`. Within each group of `lattice.run` turns, one stream has all
// its samples before the next stream has any.
Region before(const Lattice& lattice, u64 index) {
  const bool padded = lattice.call_turns != 0;
  const u64 width = padded ? std::min(lattice.streams, lattice.call_size) : lattice.streams;
  // The place after the last sample may overflow 64 bits, so this starts from the sample before.
  // That also leaves out the many unused turns with which a call of several launches begins.
  const bool after_one = (!padded || lattice.launches.levels != 0) && index > 0;
  const Place at = lattice.place(after_one ? index - 1 : index);
  const u64 top = at.turn - at.turn % lattice.run;
  Region region{{0, width, 0, top},
                {0, at.stream, top, top + lattice.run},
                {at.stream, at.stream + 1, top, at.turn + (after_one ? 1 : 0)}};
  if (region[2].turn_end == region[1].turn_end)
    region[1].stream_end = std::exchange(region[2], {}).stream_end;
  if (region[1].stream_end == width) region[0].turn_end = std::exchange(region[1], {}).turn_end;
  std::erase_if(region, [](const Tile& tile) { return tile.empty(); });
  return region;
}

}  // namespace

Region region_of(const Lattice& lattice, u64 begin, u64 end) {
  if (begin >= end) return {};
  return subtract(before(lattice, end), before(lattice, begin));
}

Region region_of(const Lattice& lattice, u64 begin, u64 end, Shard shard) {
  const auto cut = [&](u64 part) {
    return begin + static_cast<u64>(Wide{end - begin} * part / shard.of);
  };
  return region_of(lattice, cut(shard.part), cut(shard.part + 1));
}

Region streams_of(const Lattice& lattice, u64 begin, u64 end, Shard shard) {
  const auto cut = [&](u64 part) {
    return static_cast<u64>(Wide{std::min(lattice.streams, end)} * part / shard.of);
  };
  constexpr u64 all = ~u64{0};
  return subtract(region_of(lattice, begin, end),
                  Region{{0, cut(shard.part), 0, all}, {cut(shard.part + 1), all, 0, all}});
}

Tile intersection(const Tile& a, const Tile& b) {
  return {std::max(a.stream_begin, b.stream_begin), std::min(a.stream_end, b.stream_end),
          std::max(a.turn_begin, b.turn_begin), std::min(a.turn_end, b.turn_end)};
}

Region subtract(const Region& region, const Tile& removed) {
  Region rest;
  for (const Tile& tile : region) {
    const Tile both = intersection(tile, removed);
    if (both.empty()) {
      rest.push_back(tile);
      continue;
    }
    for (const Tile& piece :
         {Tile{tile.stream_begin, tile.stream_end, tile.turn_begin, both.turn_begin},
          Tile{tile.stream_begin, both.stream_begin, both.turn_begin, both.turn_end},
          Tile{both.stream_end, tile.stream_end, both.turn_begin, both.turn_end},
          Tile{tile.stream_begin, tile.stream_end, both.turn_end, tile.turn_end}}) {
      if (!piece.empty()) rest.push_back(piece);
    }
  }
  return rest;
}

Region subtract(Region region, const Region& removed) {
  for (const Tile& tile : removed) region = subtract(region, tile);
  return region;
}

u64 samples_in(const Lattice& lattice, const Tile& tile) {
  if (lattice.call_turns == 0) return tile.size();
  // In a launch, every stream has the full turns, and the first streams have one more.
  const auto in_launch = [&](u64 size) {
    return size / lattice.streams * tile.width() +
           std::clamp(size % lattice.streams, tile.stream_begin, tile.stream_end) -
           tile.stream_begin;
  };
  const u64 size = lattice.call_size;
  const Halving counts = lattice.launches.measured(size, in_launch);
  const auto above = [&](u64 end) {
    const u64 turn = end % lattice.call_turns;
    const Halving::Part part = lattice.launches.part_at(size, turn);
    const u64 turns = turn - std::min(turn, part.start);
    return end / lattice.call_turns * counts.total(size) + counts.part_of(size, part.first).start +
           in_launch(std::min(turns * lattice.streams, part.size));
  };
  return above(tile.turn_end) - above(tile.turn_begin);
}

u64 samples_in(const Lattice& lattice, const Region& region) {
  u64 total = 0;
  for (const Tile& tile : region) total += samples_in(lattice, tile);
  return total;
}

u64 least_index(const Lattice& lattice, const Tile& tile) {
  const Place corner{tile.stream_begin, tile.turn_begin};
  if (lattice.is_sample(corner)) return lattice.index(corner);
  const u64 turn = tile.turn_begin % lattice.call_turns;
  const Halving::Part part = lattice.launches.part_at(lattice.call_size, turn);
  return tile.turn_begin / lattice.call_turns * lattice.call_size + part.first +
         (turn < part.start ? 0 : part.size);
}

u64 least_index(const Lattice& lattice, const Region& region, u64 at_most) {
  u64 least = at_most;
  for (const Tile& tile : region) least = std::min(least, least_index(lattice, tile));
  return least;
}

}  // namespace rngcount
