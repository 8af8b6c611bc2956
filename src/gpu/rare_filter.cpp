#include "gpu/rare_filter.hpp"

namespace rngcount::gpu {
namespace {

constexpr u64 max_candidates = 2 * max_tile_hits;

Symbol filter_for(const FilterSymbols& filters, std::span<const Window> windows) {
  if (windows.size() > 1) return windows.size() == 2 ? filters.two : filters.four;
  return windows[0].bias() == 0 ? filters.top : filters.one;
}

}  // namespace

RareFilter::RareFilter(Context& context, const Job& job, std::vector<Window> windows)
    : context_(context),
      job_(job),
      windows_(std::move(windows)),
      kernels_(kernels_for(job, context.device)),
      word_kernel_(context.precompiled(filter_for(kernels_.scans.filters, windows_), 128)) {
  preload(context, kernels_.shape.setup);
  context.candidates.reserve<Candidate>(max_candidates);
  count_.reserve<u64>(1);
  if (const auto& wide = kernels_.wide) {
    preload(context, wide->shape.setup);
    wide_kernel_ = context.precompiled(filter_for(wide->filters, windows_), wide->threads);
  }
}

u64 RareFilter::most_words() const {
  u64 in_windows = 0;
  for (const Window& window : windows_) in_windows += u64{window.span} + 1;
  return (max_tile_hits * 3 / 4 << 32) / in_windows;
}

void RareFilter::run(const Tile& tile, u64* overflow,
                     const std::function<void(const Streams&, const Filtered&)>& take) {
  const bool wide = kernels_.wide && kernels_.wide->suit(tile);
  const Function& kernel = wide ? wide_kernel_ : word_kernel_;
  const auto launch = [&](const Lanes& lanes, u64 blocks) {
    const List<Candidate> candidates{context_.candidates.reserve<Candidate>(max_candidates),
                                     count_.zeroed<u64>(1, context_.stream), max_candidates};
    FilterArguments args{lanes, {}, low_half(windows_.size()), candidates};
    for (std::size_t k = 0; k < std::size(args.windows); ++k)
      args.windows[k] = windows_[std::min(k, windows_.size() - 1)];
    context_.launch(kernel, blocks, args);
    take(lanes.streams, {candidates, lanes.tile, overflow});
  };
  for_each_launch(context_, job_, tile, kernel, wide ? kernels_.wide->shape : kernels_.shape,
                  launch);
}

}  // namespace rngcount::gpu
