// Random lattices, tiles and appetites, and regions spelled out place by place.
#pragma once

#include <algorithm>
#include <random>

#include "job/backend.hpp"
#include "run/region.hpp"

namespace rngcount::test {

struct Dice {
  std::mt19937_64 engine{1};

  u64 between(u64 least, u64 most) { return least + engine() % (most - least + 1); }

  Lattice lattice() {
    Lattice made{.streams = between(1, 12)};
    switch (between(0, 3)) {
      case 0: break;
      case 1: made.run = 4; [[fallthrough]];
      case 2: made.first = between(0, 70); break;
      default:
        made.call_size = between(1, 90);
        made.call_turns = 4 * divide_up(made.call_size, 4 * made.streams);
        if (between(0, 1) == 0) split(made, between(2, 20));
    }
    return made;
  }

  // Cuts each call into launches of at most so many samples.
  static void split(Lattice& lattice, u64 most) {
    const auto turns = [&](u64 size) { return 2 * divide_up(size, 2 * lattice.streams); };
    lattice.launches = Halving::until(lattice.call_size, most).measured(lattice.call_size, turns);
    if (lattice.launches.levels != 0) lattice.launches.before = turns(lattice.call_size);
    lattice.call_turns = lattice.launches.total(lattice.call_size);
  }

  Tile tile(u64 most) {
    const u64 stream = between(0, 9), turn = between(0, 9);
    return {stream, stream + between(1, most), turn, turn + between(1, most)};
  }

  TileHints tile_hints() {
    return {.first_size = between(1, 60),
            .least_size = between(0, 20),
            .width_step = between(1, 8),
            .height = between(1, 40),
            .seconds = between(0, 1) == 0 ? 1e-6 : 0.02,
            .most_size = between(1, 200),
            .full_width = between(1, 6)};
  }
};

// Sorted, and with a place twice if two tiles hold it.
inline std::vector<std::pair<u64, u64>> places_of(const Region& region) {
  std::vector<std::pair<u64, u64>> places;
  for (const Tile& tile : region) {
    for (u64 stream = tile.stream_begin; stream < tile.stream_end; ++stream) {
      for (u64 turn = tile.turn_begin; turn < tile.turn_end; ++turn)
        places.emplace_back(stream, turn);
    }
  }
  std::ranges::sort(places);
  return places;
}

inline std::vector<u64> indices_of(const Lattice& lattice, const Region& region) {
  std::vector<u64> indices;
  for (const auto& [stream, turn] : places_of(region)) {
    if (lattice.is_sample({stream, turn})) indices.push_back(lattice.index({stream, turn}));
  }
  std::ranges::sort(indices);
  return indices;
}

inline std::vector<u64> from_to(u64 begin, u64 end) {
  std::vector<u64> indices;
  for (u64 index = begin; index < end; ++index) indices.push_back(index);
  return indices;
}

}  // namespace rngcount::test
