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
constexpr std::size_t cached_items = 1 << 16;  // more than this overflow the second-level cache
constexpr std::size_t prefetch_distance = 24;  // in samples
constexpr int first_hash_bits = 12;

// A cell adds up a run of values plainly, and then moves that into its compensated sum. A run ends
// at `run_length`, or up to `sweep_period` later where only a sweep over the cells checks it. A
// plain sum of so many values is good to 3e-13 of their magnitudes.
constexpr double run_length = 1024;
constexpr std::size_t sweep_period = 4096, swept_cells = 1024;

// Calls `visit(position, copy)`. Once this is unrolled, the copy is a constant.
template <class Visitor>
void for_each(std::span<const u32> positions, const Visitor visit) {
  const auto loop = [&, size = positions.size()](auto position) {
    std::size_t k = 0;
    for (; k + copies <= size; k += copies) {
#pragma GCC unroll 4
      for (u32 copy = 0; copy < copies; ++copy) visit(position(k + copy), copy);
    }
    for (; k < size; ++k) visit(position(k), 0);
  };
  if (positions.empty() || positions.back() + 1 == positions.size()) {
    loop([](std::size_t k) { return k; });
  } else {
    loop([at = positions.data()](std::size_t k) { return at[k]; });
  }
}

}  // namespace

inline void Groups::Cell::add_number(double value) {
  using Bits = u64 __attribute__((vector_size(16)));
  const auto both =
      std::bit_cast<Pair>(std::bit_cast<Bits>(Pair{value, value}) ^ Bits{0, u64{1} << 63});
  run += Pair{1, value};
  extremes = both < extremes ? both : extremes;
}

inline void Groups::Cell::add(double value) {
  if (value != value) [[unlikely]] {
    ++nans;
    return;
  }
  add_number(value);
  if (run[0] >= run_length) [[unlikely]]
    end_run();
}

[[gnu::noinline]] void Groups::Cell::end_run() {
  count += static_cast<u64>(run[0]);
  sum.add(run[1]);
  run = Pair{};
}

void Groups::start(u64 samples) {
  const u64 cell_size = with_values_ ? sizeof(Cell) : sizeof(u64);
  const bool direct = keys_.span < direct_bytes / cell_size && keys_.span / 4 < samples;
  direct_copies_ = !direct ? 0 : keys_.span < copied_bytes / copies / cell_size ? copies : 1;
  // Where tiles share most of their keys, finding and sorting those once is enough.
  const bool keeps_keys = !direct && !known_.empty() && 2 * last_groups_ >= known_.size();
  const std::size_t cells = direct       ? (keys_.span + 1) * direct_copies_
                            : keeps_keys ? used_cells_
                                         : 0;
  resize_cells(0);
  resize_cells(cells);
  if (keeps_keys) return;
  known_.clear();
  in_order_ = 0;
  if (direct) return;
  entries_.assign(std::bit_ceil(std::max(2 * last_groups_, std::size_t{1} << first_hash_bits)), {});
  hash_shift_ = 64 - std::countr_zero(entries_.size());
}

void Groups::resize_cells(std::size_t size) {
  used_cells_ = size;
  with_values_ ? cells_.resize(size) : counts_.resize(size);
}

// The first entry to try for a key. The fold in the middle scatters evenly spaced keys.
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
  if (known_.size() == max_keys) refuse_too_many_keys();
  // While the table is small, keeping it sparse spares the branch predictor.
  if (known_.size() >= entries_.size() / (entries_.size() < cached_items ? 8 : 2)) {
    const auto old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    --hash_shift_;
    for (const Entry& entry : old) {
      if (entry.copies != 0) entry_for(entry.key) = entry;
    }
  }
  Entry& entry = entry_for(key);
  entry = {key, static_cast<u32>(used_cells_), known_.size() < copied_hashed_keys ? copies : 1};
  known_.push_back(entry);
  resize_cells(used_cells_ + entry.copies);
  return entry;
}

template <class CellOf>
void Groups::accumulate(std::span<const u32> positions, const double* values, bool may_be_nan,
                        CellOf cell_of) {
  if (values == nullptr) {
    return for_each(positions, [=, counts = counts_.data()](std::size_t at, u32 copy) {
      ++counts[cell_of(at, copy)];
    });
  }
  Cell* const cells = cells_.data();
  if (used_cells_ > cached_items) {
    for (std::size_t k = 0; k < positions.size() + prefetch_distance; ++k) {
      if (k < positions.size()) __builtin_prefetch(&cells[cell_of(positions[k], 0)]);
      if (k < prefetch_distance) continue;
      const u32 at = positions[k - prefetch_distance];
      cells[cell_of(at, 0)].add(values[at]);
    }
  } else if (may_be_nan || used_cells_ > swept_cells) {
    for_each(positions,
             [=](std::size_t at, u32 copy) { cells[cell_of(at, copy)].add(values[at]); });
  } else {
    // With few cells, a sweep now and then costs less than a test at every value.
    for_each(positions,
             [=](std::size_t at, u32 copy) { cells[cell_of(at, copy)].add_number(values[at]); });
    unswept_ += positions.size();
    if (unswept_ < sweep_period) return;
    unswept_ = 0;
    for (Cell& cell : cells_) {
      if (cell.run[0] >= run_length) cell.end_run();
    }
  }
}

void Groups::add(std::span<const u32> positions, const i64* keys, const double* values,
                 bool may_be_nan) {
  const auto add_to = [&](auto cell_of) { accumulate(positions, values, may_be_nan, cell_of); };
  const auto offset = [keys, first = static_cast<u64>(keys_.first)](std::size_t at) {
    return static_cast<u64>(keys[at]) - first;
  };
  if (direct_copies_ == copies)
    return add_to([=](std::size_t at, u32 copy) { return offset(at) * copies + copy; });
  if (direct_copies_ == 1) return add_to([=](std::size_t at, u32) { return offset(at); });

  const bool uncached = entries_.size() > cached_items;
  u32 cell_at[max_lanes];
  for (std::size_t k = 0; k < positions.size() + (uncached ? prefetch_distance : 0); ++k) {
    if (uncached) {
      if (k < positions.size()) {
        const std::size_t home = home_of(keys[positions[k]]);
        __builtin_prefetch(&entries_[home]);
        __builtin_prefetch(&entries_[(home + 2) & (entries_.size() - 1)]);  // for a collision
      }
      if (k < prefetch_distance) continue;
    }
    const u32 at = positions[uncached ? k - prefetch_distance : k];
    const Entry* entry = &entry_for(keys[at]);
    if (entry->copies == 0) entry = &insert(keys[at]);
    cell_at[at] = entry->cell + (at & (entry->copies - 1));
  }
  add_to([&](std::size_t at, u32) { return cell_at[at]; });
}

void Groups::add_to_only_key(const Group& batch) {
  if (with_values_) {
    Cell& cell = cells_[0];
    cell.count += batch.count;
    cell.sum.add(batch.sum);
    cell.extremes =
        Pair{std::min(cell.extremes[0], batch.min), std::min(cell.extremes[1], -batch.max)};
  } else {
    counts_[0] += batch.count;
  }
}

Group Groups::gather(const Entry& entry) const {
  Group group;
  group.key = entry.key;
  for (u32 cell = entry.cell; cell < entry.cell + entry.copies; ++cell) {
    if (with_values_) {
      const auto& [run, extremes, sum, count, nans] = cells_[cell];
      group.add({0, count + nans + static_cast<u64>(run[0]), nans, sum, extremes[0], -extremes[1]});
      group.sum.add(run[1]);
    } else {
      group.count += counts_[cell];
    }
  }
  // Adding zero turns -0 into +0.
  group.min += 0.0;
  group.max += 0.0;
  return group;
}

std::vector<Group> Groups::sorted() {
  const auto fresh =
      known_.begin() + static_cast<std::ptrdiff_t>(std::exchange(in_order_, known_.size()));
  std::ranges::sort(fresh, known_.end(), {}, &Entry::key);
  std::ranges::inplace_merge(known_, fresh, {}, &Entry::key);

  const std::size_t keys = direct_copies_ != 0 ? keys_.span + 1 : known_.size();
  std::vector<Group> groups;
  groups.reserve(keys);
  for (u32 k = 0; k < keys; ++k) {
    if (with_values_ && k + prefetch_distance < known_.size())
      __builtin_prefetch(&cells_[known_[k + prefetch_distance].cell]);
    const auto key = static_cast<i64>(static_cast<u64>(keys_.first) + k);
    const Group group =
        gather(direct_copies_ != 0 ? Entry{key, k * direct_copies_, direct_copies_} : known_[k]);
    if (group.count != 0) groups.push_back(group);
  }
  last_groups_ = groups.size();
  return groups;
}

}  // namespace rngcount::cpu
