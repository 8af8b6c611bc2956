// Scans: a filter and then `verify` where the sets are rare, and otherwise a count of every word.
#include <bit>

#include "gpu/launches.hpp"
#include "gpu/rare_filter.hpp"
#include "gpu/workers.hpp"
#include "job/bins.hpp"

namespace rngcount::gpu {
namespace {

constexpr std::size_t max_thresholds = 4;

// The cells of Context::results.
enum Cell : std::size_t { overflow, hit_count, first_bin };

class ScanWorker final : public Worker {
 public:
  ScanWorker(Context& context, const Job& job, const Scan& scan)
      : context_(context),
        job_(job),
        lists_(scan.list_hits),
        bins_(scan),
        kernels_(kernels_for(job, context.device)) {
    edges_ = edge_memory_.upload(bins_.edges(), context.stream);
    if (const std::vector<Window> windows = bins_.windows(); !windows.empty()) {
      filter_.emplace(context, job, windows);
      wanted_ = wanted_memory_.upload(bins_.wanted(), context.stream);
      kernel_ = context.precompiled(verify_symbol(), 256);
      if (lists_) context.hits.reserve<Pair>(max_tile_hits);
      return;
    }
    preload(context, kernels_.shape.setup);
    if (edge_count() > max_thresholds) {
      kernel_ = context.precompiled(kernels_.scans.bins, 256, low_half(bins_.size() * sizeof(u32)));
      return;
    }
    const std::size_t size = std::bit_width(std::max(edge_count(), 1U) - 1);
    kernel_ = context.precompiled(kernels_.scans.thresholds.at(size), 128);
    if (const auto& wide = kernels_.wide; wide && wide->thresholds.at(size) != nullptr)
      wide_kernel_ = context.precompiled(wide->thresholds.at(size), wide->threads);
  }

  TileHints tile_hints() const override {
    TileHints hints = device_hints(context_.device, 1);
    if (filter_) hints.most_size = filter_->most_words();
    return hints;
  }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& /*stop*/) override {
    context_.bind();
    const std::size_t cells = first_bin + std::max(bins_.size(), max_thresholds);
    u64* const results = context_.results.zeroed<u64>(cells, context_.stream);
    const List<Pair> hits{lists_ ? context_.hits.reserve<Pair>(max_tile_hits) : nullptr,
                          results + hit_count, lists_ ? max_tile_hits : 0};
    if (filter_) {
      filter_->run(tile, results + overflow, [&](const Streams&, const Filtered& filtered) {
        context_.launch(kernel_, context_.device.multiprocessors,
                        VerifyArguments{filtered, edges_, edge_count(), results + first_bin,
                                        job_.lattice, wanted_, hits});
      });
    } else {
      count_words(tile, results + first_bin);
    }

    const std::vector<u64> found = download(results, cells, context_.stream);
    auto listed = download_hits(context_, hits, found[hit_count]);
    if (found[overflow] != 0 || !listed) return std::nullopt;
    const auto counts = std::span(found).subspan(first_bin);
    Tally tally;
    tally.hits = std::move(*listed);
    tally.counts =
        bins_.set_counts(!filter_ && edge_count() <= max_thresholds
                             ? Bins::from_thresholds(tile.size(), counts.first(edge_count()))
                             : counts.first(bins_.size()));
    return tally;
  }

 private:
  u32 edge_count() const { return low_half(bins_.edges().size()); }

  void count_words(const Tile& tile, u64* counts) {
    const bool wide = wide_kernel_.handle != nullptr && kernels_.wide->suit(tile);
    const Function& kernel = wide ? wide_kernel_ : kernel_;
    for_each_launch(
        context_, job_, tile, kernel, wide ? kernels_.wide->shape : kernels_.shape,
        [&](const Lanes& lanes, u64 blocks) {
          context_.launch(kernel, blocks, BinArguments{lanes, edges_, edge_count(), counts});
        });
  }

  Context& context_;
  const Job& job_;
  bool lists_;
  Bins bins_;
  GeneratorKernels kernels_;
  std::optional<RareFilter> filter_;
  Function kernel_, wide_kernel_;
  Buffer edge_memory_, wanted_memory_;
  const u32* edges_ = nullptr;
  const u8* wanted_ = nullptr;
};

}  // namespace

std::unique_ptr<Worker> scan_worker(Context& context, const Job& job, const Scan& scan) {
  return std::make_unique<ScanWorker>(context, job, scan);
}

}  // namespace rngcount::gpu
