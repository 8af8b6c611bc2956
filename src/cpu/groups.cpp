#include "cpu/groups.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "cpu/chunk.hpp"

namespace rngcount::cpu {
namespace {

constexpr u32 copies = 4;
constexpr u64 copied_bytes = 8 << 10;    // copies must leave room in the first-level cache
constexpr u64 direct_bytes = 128 << 20;  // about what a hash table of as many keys takes
constexpr std::size_t copied_hashed_keys = 16;
constexpr std::size_t cached_items = 1 << 16;  // more cells or entries overflow the second level
constexpr int first_hash_bits = 12;

}  // namespace

[[gnu::noinline]] void Groups::Cell::add(double value) {
  if (value == value) {
    run += value;
    group.min = group.min < value ? group.min : value;
    group.max = group.max > value ? group.max : value;
  } else {
    ++group.nans;
  }
  if (++group.count % run_length == 0) group.sum.add(std::exchange(run, 0));
}

void Groups::start(u64 samples) {
  const u64 cell_size = with_values_ ? sizeof(Cell) : sizeof(u64);
  const bool direct = keys_.span < direct_bytes / cell_size && keys_.span / 4 < samples;
  direct_copies_ = !direct ? 0 : keys_.span < copied_bytes / copies / cell_size ? copies : 1;
  resize_cells(0);
  if (direct) {
    resize_cells((keys_.span + 1) * direct_copies_);
  } else {
    // The last tile is the best guide to how many keys will come.
    entries_.assign(std::bit_ceil(std::max(2 * hashed_keys_, std::size_t{1} << first_hash_bits)),
                    {});
    hash_shift_ = 64 - std::countr_zero(entries_.size());
    hashed_keys_ = 0;
  }
}

void Groups::resize_cells(std::size_t size) {
  used_cells_ = size;
  with_values_ ? cells_.resize(size) : counts_.resize(size);
}

// Folding between two multiplications spreads keys of any stride.
std::size_t Groups::home_of(i64 key) const {
  constexpr u64 golden_ratio = 0x9E3779B97F4A7C15;
  const u64 product = static_cast<u64>(key) * golden_ratio;
  return (product ^ product >> 32) * golden_ratio >> hash_shift_;
}

inline Groups::Entry& Groups::entry_for(i64 key) {
  std::size_t at = home_of(key);
  while (entries_[at].key != key && entries_[at].copies != 0) at = (at + 1) & (entries_.size() - 1);
  return entries_[at];
}

const Groups::Entry& Groups::insert(i64 key) {
  if (hashed_keys_ == max_keys) refuse_too_many_keys();
  // While the table is small, keeping it sparse spares the branch predictor.
  if (++hashed_keys_ > entries_.size() / (entries_.size() < cached_items ? 8 : 2)) {
    const auto old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    --hash_shift_;
    for (const Entry& entry : old) {
      if (entry.copies != 0) entry_for(entry.key) = entry;
    }
  }
  Entry& entry = entry_for(key);
  entry = {key, static_cast<u32>(used_cells_), hashed_keys_ <= copied_hashed_keys ? copies : 1};
  resize_cells(used_cells_ + entry.copies);
  return entry;
}

template <class CellOf>
void Groups::accumulate(std::span<const u32> positions, const double* values, CellOf cell_of) {
  // `cell_of` gets the copy as a constant, once this is unrolled.
  const auto for_each = [&](const auto& visit) {
    std::size_t k = 0;
    for (; k + copies <= positions.size(); k += copies) {
#pragma GCC unroll 4
      for (u32 copy = 0; copy < copies; ++copy) visit(positions[k + copy], copy);
    }
    for (; k < positions.size(); ++k) visit(positions[k], 0);
  };
  if (values == nullptr) {
    return for_each(
        [&, counts = counts_.data()](u32 at, u32 copy) { ++counts[cell_of(at, copy)]; });
  }
  Cell* const cells = cells_.data();
  if (used_cells_ > cached_items) {
    constexpr std::size_t lead = 24;
    for (std::size_t k = 0; k < positions.size() + lead; ++k) {
      if (k < positions.size()) __builtin_prefetch(&cells[cell_of(positions[k], 0)]);
      if (k >= lead) cells[cell_of(positions[k - lead], 0)].add(values[positions[k - lead]]);
    }
    return;
  }
  // A few cells soon hold their extremes, and testing for a new one beats storing both.
  for_each([&](u32 at, u32 copy) {
    Cell& cell = cells[cell_of(at, copy)];
    const double value = values[at];
    const u64 count = cell.group.count + 1;
    if (value >= cell.group.min && value <= cell.group.max && count % run_length != 0) [[likely]] {
      cell.group.count = count;
      cell.run += value;
    } else {
      cell.add(value);
    }
  });
}

void Groups::add(std::span<const u32> positions, const i64* keys, const double* values) {
  const auto offset = [keys, first = static_cast<u64>(keys_.first)](u32 at) {
    return static_cast<u64>(keys[at]) - first;
  };
  if (direct_copies_ == copies) {
    return accumulate(positions, values,
                      [=](u32 at, u32 copy) { return offset(at) * copies + copy; });
  }
  if (direct_copies_ == 1)
    return accumulate(positions, values, [=](u32 at, u32) { return offset(at); });

  if (entries_.size() > cached_items) {
    for (const u32 at : positions) __builtin_prefetch(&entries_[home_of(keys[at])]);
  }
  u32 cell_at[max_lanes];
  for (const u32 at : positions) {
    const Entry* entry = &entry_for(keys[at]);
    if (entry->copies == 0) entry = &insert(keys[at]);
    cell_at[at] = entry->cell + (at & (entry->copies - 1));
  }
  accumulate(positions, values, [&](u32 at, u32) { return cell_at[at]; });
}

void Groups::add_to_only_key(const Group& batch) {
  if (with_values_) {
    auto& [group, run] = cells_[0];
    group.add(batch);
    group.sum.add(std::exchange(run, 0));  // the count may have jumped over the end of a run
  } else {
    counts_[0] += batch.count;
  }
}

Group Groups::gather(const Entry& entry) const {
  Group group;
  group.key = entry.key;
  for (u32 cell = entry.cell; cell < entry.cell + entry.copies; ++cell) {
    if (with_values_) {
      group.add(cells_[cell].group);
      group.sum.add(cells_[cell].run);
    } else {
      group.count += counts_[cell];
    }
  }
  // Adding zero turns -0 into +0.
  group.min += 0.0;
  group.max += 0.0;
  return group;
}

std::vector<Group> Groups::sorted() const {
  std::vector<Group> groups;
  if (direct_copies_ != 0) {
    groups.reserve(keys_.span + 1);
    for (u32 k = 0; k <= keys_.span; ++k) {
      const auto key = static_cast<i64>(static_cast<u64>(keys_.first) + k);
      const Group group = gather({key, k * direct_copies_, direct_copies_});
      if (group.count != 0) groups.push_back(group);
    }
    return groups;
  }
  std::vector<Entry> used;
  used.reserve(hashed_keys_);
  std::ranges::copy_if(entries_, std::back_inserter(used),
                       [](auto& entry) { return entry.copies != 0; });
  std::ranges::sort(used, {}, &Entry::key);
  groups.reserve(used.size());
  for (const Entry& entry : used) groups.push_back(gather(entry));
  return groups;
}

}  // namespace rngcount::cpu
