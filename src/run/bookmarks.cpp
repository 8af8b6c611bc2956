#include "run/bookmarks.hpp"

#include <algorithm>
#include <set>

namespace rngcount {
namespace {

auto first_from(auto& all, u64 stream) {
  return std::ranges::lower_bound(all, stream, {}, &StreamBookmark::stream);
}

}  // namespace

std::vector<Bookmark> marks_for(const Bookmarks& all, const Tile& tile) {
  std::vector<Bookmark> marks(tile.width());
  for (const auto& [stream, mark] :
       std::span(first_from(all, tile.stream_begin), first_from(all, tile.stream_end))) {
    if (mark.turn <= tile.turn_begin) marks[stream - tile.stream_begin] = mark;
  }
  return marks;
}

bool has_marks(const Bookmarks& all, const Tile& tile) {
  return first_from(all, tile.stream_begin) != first_from(all, tile.stream_end);
}

void replace_marks(Bookmarks& all, const Tile& tile, std::span<const Bookmark> marks) {
  auto at = first_from(all, tile.stream_begin);
  if (const auto end = first_from(all, tile.stream_end); end - at != std::ssize(marks))
    at = all.insert(all.erase(at, end), marks.size(), {});
  for (u64 k = 0; k < marks.size(); ++k) *at++ = {tile.stream_begin + k, marks[k]};
}

Region in_columns(const Region& region) {
  std::set<u64> edges;
  for (const Tile& tile : region) edges.insert({tile.stream_begin, tile.stream_end});
  Region pieces, columns;
  for (const Tile& tile : region) {
    for (auto edge = edges.find(tile.stream_begin); *edge < tile.stream_end; ++edge)
      pieces.push_back({*edge, *std::next(edge), tile.turn_begin, tile.turn_end});
  }
  std::ranges::sort(pieces, {},
                    [](const Tile& tile) { return std::pair(tile.stream_begin, tile.turn_begin); });
  for (const Tile& piece : pieces) {
    const bool joins = !columns.empty() && columns.back().stream_begin == piece.stream_begin &&
                       columns.back().turn_end == piece.turn_begin;
    (joins ? columns.back() : columns.emplace_back(piece)).turn_end = piece.turn_end;
  }
  return columns;
}

Bookmarks marks_within(const Bookmarks& all, const Region& region) {
  Bookmarks kept;
  std::ranges::copy_if(all, std::back_inserter(kept), [&](const StreamBookmark& each) {
    return std::ranges::any_of(region, [&](const Tile& tile) {
      return tile.contains({each.stream, tile.turn_begin});
    });
  });
  return kept;
}

}  // namespace rngcount
