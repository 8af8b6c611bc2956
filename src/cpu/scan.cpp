// A Scan: rare words are sifted out, and frequent ones are all counted into their bins.
#include <algorithm>
#include <bit>
#include <cstdint>

#include "cpu/backend.hpp"
#include "cpu/costs.hpp"
#include "cpu/runners.hpp"

namespace rngcount::cpu {
namespace {

// Finds a word's bin from its top bits, which nearly always leave at most two to choose from.
class BinTable {
 public:
  explicit BinTable(const Bins& bins)
      : bins_(bins), shift_(32 - std::min(static_cast<int>(std::bit_width(bins.size())) + 3, 15)) {
    static_assert(Bins::max_edges <= 0xFFFF);
    for (const u32 edge : bins.edges()) last_words_.push_back(edge - 1);
    last_words_.push_back(~0U);
    std::uint16_t bin = 0;
    for (u64 word = 0; high_half(word) == 0; word += u64{1} << shift_) {
      while (word > last_words_[bin]) ++bin;
      first_bins_.push_back(bin);
    }
  }

  // Neighbouring words use different copies of the counts, so that none waits for another.
  static constexpr std::size_t copies = 4;

  void count(std::span<const u32> words, u64* counts) const {
    const auto add = [&, first_bins = first_bins_.data(), last_words = last_words_.data(),
                      shift = shift_](u32 word, std::size_t copy) {
      std::size_t bin = first_bins[word >> shift];
      bin += word > last_words[bin] ? 1 : 0;
      if (word > last_words[bin]) [[unlikely]] {
        bin = bins_.bin_of(word);
      }
      ++counts[bin * copies + copy];
    };
    std::size_t at = 0;
    for (; at + copies <= words.size(); at += copies) {
      for (std::size_t copy = 0; copy < copies; ++copy) add(words[at + copy], copy);
    }
    for (; at < words.size(); ++at) add(words[at], 0);
  }

 private:
  const Bins& bins_;
  int shift_;
  std::vector<u32> last_words_;            // of each bin
  std::vector<std::uint16_t> first_bins_;  // for each value of the top bits
};

class Scanner {
 public:
  Scanner(const Job& job, Target target)
      : job_(job),
        target_(target),
        kernels_(*word_kernels(target)),
        bins_(std::get<Scan>(job.question)),
        windows_(bins_.windows()),
        source_(kernels_.source(job, 1)),
        slices_(source_->depth()) {}

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) {
    if (!windows_.empty()) {
      // A degenerate seed makes rare words common. The sieve then gives up, and all words are
      // counted instead. That fallback can neither list hits nor skip padding.
      const bool list_hits = std::get<Scan>(job_.question).list_hits;
      const bool padded = job_.lattice.call_turns != 0;
      const u64 max_hits = list_hits ? max_thread_hits
                           : padded  ? ~u64{0}
                                     : 256 + tile.size() / 1024;
      Sieve sieve(job_, bins_, windows_, max_hits, stop);
      if (for_each_chunk(job_.streams, tile,
                         [&](const Chunk& chunk) { return sift(chunk, sieve); })) {
        return std::move(sieve).tally();
      }
      if (list_hits || padded) return std::nullopt;
    }
    const auto counts = bins_.edges().size() <= max_thresholds(target_)
                            ? count_by_thresholds(tile, stop)
                            : count_by_table(tile, stop);
    if (!counts) return std::nullopt;
    Tally tally;
    tally.counts = bins_.set_counts(*counts);
    return tally;
  }

 private:
  // Calls `visit(words, step, top)` for all words of a chunk, until `halted()`. Word k belongs to
  // lane k % max_lanes at step + k / max_lanes, and is at most `top`.
  template <class Halted, class Visitor>
  bool for_each_run(const Chunk& chunk, const Halted& halted, const Visitor& visit) {
    std::size_t slice = source_->start(chunk);
    for (u64 step = 0; step < chunk.length; slice = 0) {
      if (halted()) return false;
      const u32 top = source_->generate(slices_.data());
      const std::size_t count = std::min(slices_.size() - slice, chunk.length - step);
      const u32* const words = reinterpret_cast<const u32*>(slices_.data()) + slice * max_lanes;
      if (chunk.lanes_at(step + count - 1) == max_lanes) {
        visit(std::span(words, count * max_lanes), step, top);
      } else {
        for (std::size_t k = 0; k < count; ++k) {
          visit(std::span(words + k * max_lanes, chunk.lanes_at(step + k)), step + k, top);
        }
      }
      step += count;
    }
    return true;
  }

  bool sift(const Chunk& chunk, Sieve& sieve) {
    if (source_->sift(chunk, sieve)) return !sieve.halted();
    found_.resize(slices_.size() * max_lanes);
    const auto halted = [&] { return sieve.halted(); };
    for_each_run(chunk, halted, [&](std::span<const u32> words, u64 step, u32 top) {
      for (const Window& window : windows_) {
        if (top < window.first() && window.first() <= window.last) continue;
        const std::size_t count =
            kernels_.select(words.data(), words.size(), window, found_.data());
        for (const u32 at : std::span(found_.data(), count)) {
          sieve.offer(chunk, at % max_lanes, step + at / max_lanes, words[at]);
        }
      }
    });
    return !halted();
  }

  template <class Visitor>
  bool for_all_words(const Tile& tile, const std::atomic<bool>& stop, const Visitor& visit) {
    const auto halted = [&] { return stop.load(std::memory_order_relaxed); };
    return for_each_chunk(job_.streams, tile, [&](const Chunk& chunk) {
      return for_each_run(chunk, halted,
                          [&](std::span<const u32> words, u64, u32) { visit(words); });
    });
  }

  std::optional<std::vector<u64>> count_by_thresholds(const Tile& tile,
                                                      const std::atomic<bool>& stop) {
    const auto edges = bins_.edges();
    std::vector<u64> at_least(edges.size());
    const auto count = [&](std::span<const u32> words) {
      for (std::size_t k = 0; k < edges.size(); ++k) {
        at_least[k] += kernels_.count_above(words.data(), words.size(), edges[k] - 1);
      }
    };
    if (!edges.empty() && !for_all_words(tile, stop, count)) return std::nullopt;
    return Bins::from_thresholds(tile.empty() ? 0 : tile.size(), at_least);
  }

  std::optional<std::vector<u64>> count_by_table(const Tile& tile, const std::atomic<bool>& stop) {
    if (!table_) table_.emplace(bins_);
    std::vector<u64> copies(bins_.size() * BinTable::copies);
    const auto count = [&](std::span<const u32> words) { table_->count(words, copies.data()); };
    if (!for_all_words(tile, stop, count)) return std::nullopt;
    std::vector<u64> counts(bins_.size());
    for (std::size_t k = 0; k < copies.size(); ++k) counts[k / BinTable::copies] += copies[k];
    return counts;
  }

  const Job& job_;
  Target target_;
  const WordKernels& kernels_;
  Bins bins_;
  std::vector<Window> windows_;
  std::unique_ptr<WordSource> source_;
  std::vector<LaneWords> slices_;
  std::vector<u32> found_;
  std::optional<BinTable> table_;
};

}  // namespace

TileRunner scan_runner(const Job& job, Target target) {
  return std::bind_front(&Scanner::run, std::make_shared<Scanner>(job, target));
}

}  // namespace rngcount::cpu
