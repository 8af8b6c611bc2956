// A Scan as the kernels see it: sorted edges cut the raw words into bins, and each set is a union
// of bins. So one reading answers any number of sets.
#pragma once

#include <span>
#include <vector>

#include "job/question.hpp"

namespace rngcount {

// The fewest windows that cover `ranges`. The result is empty if that takes more than `max_windows`
// windows, or more than `max_words` words in all.
std::vector<Window> covering_windows(const RangeSet& ranges, std::size_t max_windows,
                                     u64 max_words);

class Bins {
 public:
  static constexpr std::size_t max_windows = 4;
  static constexpr std::size_t max_edges = 4000;

  explicit Bins(const Scan& scan);

  // The edges rise, and none is 0. A word's bin is the number of edges that are at most the word.
  std::span<const u32> edges() const { return edges_; }
  std::size_t size() const { return edges_.size() + 1; }
  std::size_t bin_of(u32 word) const;

  // For each bin, 1 if any set holds it. Counts of the other bins are never read.
  std::span<const u8> wanted() const { return wanted_; }

  // Windows that cover the wanted bins. None if the sets are empty, too large or too scattered.
  std::vector<Window> windows() const;

  // The count of each set, from the count of each bin.
  std::vector<u64> set_counts(std::span<const u64> bin_counts) const;

  // The count of each bin, from how many of `total` words were at least each edge.
  static std::vector<u64> from_thresholds(u64 total, std::span<const u64> at_least);

  // Sets with up to this many words are rare. A filter then beats counting every word, and every
  // back end can list the hits.
  static constexpr u64 rare_words = u64{1} << 14;

 private:
  std::vector<RangeSet> sets_;
  RangeSet all_;
  bool frequent_;
  std::vector<u32> edges_;
  std::vector<u8> wanted_;
};

}  // namespace rngcount
