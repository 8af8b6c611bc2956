#include "job/bins.hpp"

#include <algorithm>
#include <numeric>

namespace rngcount {
namespace {

// Covers the ranges with `count` windows, by leaving out the widest gaps between them.
std::vector<Window> cover(const RangeSet& ranges, std::size_t count) {
  const auto after = [&](std::size_t k) { return ranges[(k + 1) % ranges.size()]; };
  const auto gap = [&](std::size_t k) { return low_half(after(k).first - ranges[k].last - 1); };
  std::vector<std::size_t> cuts(ranges.size());
  std::iota(cuts.begin(), cuts.end(), 0);
  std::ranges::stable_sort(cuts, std::greater{}, gap);
  cuts.resize(count);
  std::ranges::sort(cuts);
  std::vector<Window> windows;
  for (std::size_t k = 0; k < count; ++k) {
    const u32 last = low_half(ranges[cuts[(k + 1) % count]].last);
    windows.push_back({last, last - low_half(after(cuts[k]).first)});
  }
  return windows;
}

}  // namespace

std::vector<Window> covering_windows(const RangeSet& ranges, std::size_t max_windows,
                                     u64 max_words) {
  for (std::size_t count = 1; count <= std::min(max_windows, ranges.size()); ++count) {
    std::vector<Window> windows = cover(ranges, count);
    u64 words = 0;
    for (const Window& window : windows) words += u64{window.span} + 1;
    if (words <= max_words) return windows;
  }
  return {};
}

Bins::Bins(const Scan& scan) : sets_(scan.sets), frequent_(scan.frequent) {
  for (const RangeSet& set : sets_) {
    all_.insert(all_.end(), set.begin(), set.end());
    for (const Range& range : set) {
      if (range.first > 0) edges_.push_back(low_half(range.first));
      if (range.last + 1 < all_words) edges_.push_back(low_half(range.last + 1));
    }
  }
  all_ = unite(all_);
  std::ranges::sort(edges_);
  edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
  for (std::size_t bin = 0; bin < size(); ++bin) {
    wanted_.push_back(contains(all_, bin == 0 ? 0 : edges_[bin - 1]) ? 1 : 0);
  }
}

std::size_t Bins::bin_of(u32 word) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(edges_, word) - edges_.begin());
}

std::vector<Window> Bins::windows() const {
  if (frequent_) return {};
  return covering_windows(all_, max_windows, rare_words);
}

std::vector<u64> Bins::set_counts(std::span<const u64> bin_counts) const {
  std::vector<u64> before(bin_counts.size() + 1);
  std::partial_sum(bin_counts.begin(), bin_counts.end(), before.begin() + 1);
  std::vector<u64> counts;
  for (const RangeSet& set : sets_) {
    u64& count = counts.emplace_back();
    for (const Range& range : set) {
      count += before[bin_of(low_half(range.last)) + 1] - before[bin_of(low_half(range.first))];
    }
  }
  return counts;
}

std::vector<u64> Bins::from_thresholds(u64 total, std::span<const u64> at_least) {
  std::vector<u64> counts;
  for (const u64 rest : at_least) {
    counts.push_back(total - rest);
    total = rest;
  }
  counts.push_back(total);
  return counts;
}

}  // namespace rngcount
