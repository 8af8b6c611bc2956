// Sets of samples as disjoint tiles.
#pragma once

#include <vector>

#include "job/tile.hpp"
#include "run/options.hpp"

namespace rngcount {

using Region = std::vector<Tile>;

// The samples with indices in [begin, end), and any padding between them. Lower turns come first.
Region region_of(const Lattice& lattice, u64 begin, u64 end);

// A shard's share of those samples: consecutive indices, as even as can be.
Region region_of(const Lattice& lattice, u64 begin, u64 end, Shard shard);

// The same for streams that are walked, and so cannot be entered midway: consecutive whole streams.
Region streams_of(const Lattice& lattice, u64 begin, u64 end, Shard shard);

// The result is empty if the tiles are disjoint.
Tile intersection(const Tile& a, const Tile& b);

Region subtract(const Region& region, const Tile& removed);
Region subtract(Region region, const Region& removed);

// The number of places that are samples, and not padding.
u64 samples_in(const Lattice& lattice, const Tile& tile);
u64 samples_in(const Lattice& lattice, const Region& region);

// A lower bound on the indices of the samples in a tile or a region.
u64 least_index(const Lattice& lattice, const Tile& tile);
u64 least_index(const Lattice& lattice, const Region& region, u64 at_most);

}  // namespace rngcount
