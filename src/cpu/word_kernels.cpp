// The generators, and the passes over their words, once for each target.
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "cpu/kernels.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/word_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rngcount::cpu::HWY_NAMESPACE {
namespace {

#include "cpu/vectors-inl.hpp"

std::size_t count_above(const u32* words, std::size_t size, u32 bound) {
  Words counts[4] = {splat(0U), splat(0U), splat(0U), splat(0U)};
  std::size_t at = 0;
  for (; at + 4 * word_lanes <= size; at += 4 * word_lanes) {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < 4; ++k) {
      counts[k] =
          plus_one_where(hn::Gt(load(words + at + k * word_lanes), splat(bound)), counts[k]);
    }
  }
  Words total = counts[0] + counts[1] + counts[2] + counts[3];
  for (; at < size; at += word_lanes) {
    const auto above = hn::Gt(load(words + at), splat(bound));
    total = plus_one_where(hn::And(above, hn::FirstN(word_tag, size - at)), total);
  }
  return hn::GetLane(hn::SumOfLanes(word_tag, total));
}

std::size_t select(const u32* words, std::size_t size, Window window, u32* positions) {
  const Words last = splat(window.last);
  Words nearest[2] = {splat(~0U), splat(~0U)};
  for (std::size_t at = 0; at < size; at += 2 * word_lanes) {
    nearest[0] = hn::Min(nearest[0], last - load(words + at));
    nearest[1] = hn::Min(nearest[1], last - load(words + at + word_lanes));
  }
  const Words span = splat(window.span);
  if (hn::AllTrue(word_tag, hn::Gt(hn::Min(nearest[0], nearest[1]), span))) return 0;
  std::size_t count = 0;
  for (std::size_t at = 0; at < size; at += word_lanes) {
    const auto inside = hn::Not(hn::Gt(last - load(words + at), span));
    if constexpr (HWY_TARGET == HWY_AVX3) {
      store(hn::Compress(hn::Iota(word_tag, 0) + splat(low_half(at)), inside), positions + count);
      count += hn::CountTrue(word_tag, inside);
    } else if (word_lanes == 1 || !hn::AllFalse(word_tag, inside)) {
      for (std::size_t k = at; k < at + word_lanes; ++k) {
        positions[count] = low_half(k);
        count += window.contains(words[k]) ? 1 : 0;
      }
    }
  }
  while (count != 0 && positions[count - 1] >= size) --count;
  return count;
}

#include "cpu/origins-inl.hpp"
#include "cpu/source-inl.hpp"

// These specialise the generic source.
#include "cpu/counted_source-inl.hpp"
#include "cpu/tuned/sources-inl.hpp"

std::unique_ptr<WordSource> source(const Job& job, u64 words_per_step) {
  return with_generator(job.generator, [&]<class G>(G) -> std::unique_ptr<WordSource> {
    return std::make_unique<LaneSource<G>>(job.streams, words_per_step);
  });
}

SourceCosts source_costs(const Job& job) {
  return with_generator(job.generator, [&]<class G>(G) { return LaneSource<G>::costs(job); });
}

constexpr WordKernels kernels{source, source_costs, count_above, select};

}  // namespace
}  // namespace rngcount::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rngcount::cpu {

const WordKernels* word_kernels(Target target) {
  constexpr const WordKernels* all[] = RNGCOUNT_EACH_TARGET(kernels);
  return all[static_cast<int>(target)];
}

}  // namespace rngcount::cpu
#endif
