// A checksum shows that a file is as it was written. These checks show that it makes sense.
#include <algorithm>

#include "checkpoint/carve.hpp"
#include "checkpoint/format.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

// Whether some command line gives this sampling.
bool is_possible(const Sampling& sampling) {
  const Grid grid = sampling.grid;
  if (grid.blocks - 1 >= Grid::max_blocks || grid.threads - 1 >= Grid::max_threads) return false;
  if (sampling.n > max_samples) return false;
  SamplingOptions options{sampling.layout, sampling.seed, sampling.n, sampling.generator};
  options.draw = sampling.draw;
  options.init = sampling.init;
  if (library_of(sampling.layout).grid_from != Library::GridFrom::library) options.grid = grid;
  if (sampling.subsequence != 0) options.subsequence = sampling.subsequence;
  if (sampling.offset != 0) options.offset = sampling.offset;
  if (sampling.calls != 1) options.calls = sampling.calls;
  try {
    if (resolve(options) != sampling) return false;
    sampling.check_room(0, 1);
    draw_of(sampling.layout, sampling.draw, sampling.generator);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

// Whether the keys rise strictly, and the counts add up to at most `total`.
template <class Item>
bool is_sorted_within(const std::vector<Item>& items, u64 Item::*count, u64 total) {
  for (const Item& item : items) {
    if (item.*count > total) return false;
    total -= item.*count;
  }
  return items.size() <= max_keys &&
         std::ranges::adjacent_find(items, std::greater_equal{}, &Item::key) == items.end();
}

void validate_progress(const Entry& entry, Shard shard) {
  const Lattice lattice = entry.spec.sampling.lattice();
  const Region part = part_of(entry, shard);
  const Region& todo = entry.state.todo;
  for (const Tile& tile : todo) {
    require_sound(!tile.empty() && subtract(Region{tile}, part).empty(),
                  "a tile lies outside the job");
  }
  const Bookmarks& marks = entry.state.bookmarks;
  require_sound(std::ranges::adjacent_find(marks, std::greater_equal{}, &StreamBookmark::stream) ==
                    marks.end(),
                "its bookmarks are out of order");
  require_sound(!carve(part, todo).clash, "its tiles overlap");
  require_sound(entry.done == samples_in(lattice, part) - samples_in(lattice, todo),
                "the samples done and those left do not add up");
}

void validate_tally(const Tally& tally, u64 done) {
  require_sound(tally.counts.size() <= 1, "a row has several counts");
  require_sound(tally.counts.empty() || tally.counts[0] <= done, "it has more hits than samples");
  require_sound(is_sorted_within(tally.groups, &Group::count, done),
                "its groups are out of order, or hold too many samples");
  for (const Group& group : tally.groups) {
    require_sound(group.count != 0 && group.nans <= group.count, "a group's counts disagree");
  }
}

void validate_theory(const Theory& theory) {
  require_sound(theory.of != 0 && theory.words <= theory.of && theory.ideal >= 0 &&
                    theory.ideal <= 1 && theory.slack >= 0 && theory.slack <= 1 &&
                    is_sorted_within(theory.keys, &Theory::KeyWords::words, theory.words),
                "its probabilities are impossible");
}

void validate_provenance(const Provenance& ran, u64 done) {
  require_sound(done == 0 || !ran.math.empty(), "it does not name its math library");
  for (const double seconds : {ran.setup_seconds, ran.run_seconds}) {
    require_sound(std::isfinite(seconds) && seconds >= 0, "a time is impossible");
  }
}

bool continues(const Entry& entry, const Entry& base) {
  RowSpec resized = base.spec;
  resized.sampling.n = entry.spec.sampling.n;
  resized.sampling.calls = entry.spec.sampling.calls;
  return resized == entry.spec && base.spec.sampling.samples() == entry.begin;
}

void validate_chains(const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    require_sound(entry.extends
                      ? *entry.extends < entries.size() && continues(entry, entries[*entry.extends])
                      : entry.begin == 0,
                  "a row does not continue the one that it extends");
  }
  // Follow `extends` from each row. Reaching a row of an earlier walk is fine, since that walk
  // found no circle. Reaching a row of the same walk is a circle.
  std::vector<std::optional<std::size_t>> walked_from(entries.size());
  for (std::size_t start = 0; start < entries.size(); ++start) {
    std::optional<std::size_t> at = start;
    for (; at && !walked_from[*at]; at = entries[*at].extends) walked_from[*at] = start;
    require_sound(!at || walked_from[*at] != start, "rows extend each other in a circle");
  }
}

}  // namespace

Region part_of(const Entry& entry, Shard shard) {
  const Sampling& sampling = entry.spec.sampling;
  return entry.meaning.walks
             ? streams_of(sampling.lattice(), entry.begin, sampling.samples(), shard)
             : region_of(sampling.lattice(), entry.begin, sampling.samples(), shard);
}

void validate(const Saved& saved) {
  require_sound(saved.command == "count" || saved.command == "compare" || saved.command == "tally",
                "its command is unknown");
  require_sound(saved.shard.part < saved.shard.of, "its shard is impossible");
  require_sound(!saved.entries.empty(), "it has no rows");
  for (const Entry& entry : saved.entries) {
    const Sampling& sampling = entry.spec.sampling;
    require_sound(is_possible(sampling) && entry.begin <= sampling.samples(),
                  "its choice of samples is impossible");
    require_sound(std::ranges::equal(entry.spec.defines, saved.entries[0].spec.defines, {},
                                     &Define::name, &Define::name),
                  "its rows define different names");
    validate_progress(entry, saved.shard);
    validate_tally(entry.state.tally, entry.done);
    validate_theory(entry.theory);
    validate_provenance(entry.ran, entry.done);
  }
  validate_chains(saved.entries);
}

}  // namespace rngcount
