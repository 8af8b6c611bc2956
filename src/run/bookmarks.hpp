// Where the walked streams of a run have got to. A bookmark only saves time: a stream that has none
// is walked from its start.
#pragma once

#include <span>

#include "job/bookmark.hpp"
#include "run/region.hpp"

namespace rngcount {

struct StreamBookmark {
  u64 stream = 0;
  Bookmark mark;
};

// Sorted by stream.
using Bookmarks = std::vector<StreamBookmark>;

// For each stream of the tile, its bookmark if that is not past the tile's first turn, or else its
// start.
std::vector<Bookmark> marks_for(const Bookmarks& all, const Tile& tile);

bool has_marks(const Bookmarks& all, const Tile& tile);

// Replaces the bookmarks of the tile's streams. With no `marks`, it only drops them.
void replace_marks(Bookmarks& all, const Tile& tile, std::span<const Bookmark> marks);

// The same places, with the turns that follow each other on a stream in one tile. A run's last turn
// is seldom full, and as a tile of its own it would need a bookmark for each of its streams.
Region in_columns(const Region& region);

// Those of the streams that the region has.
Bookmarks marks_within(const Bookmarks& all, const Region& region);

}  // namespace rngcount
