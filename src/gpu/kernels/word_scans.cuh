// The scans that look at every word, for any generator and any tile.
#pragma once

#define NVRTC_GET_TYPE_NAME 1  // an inline function, which does not load NVRTC
#include <nvrtc.h>

#include "gpu/generator_kernels.hpp"
#include "gpu/kernels/filter.cuh"
#include "gpu/kernels/walk.cuh"

namespace rngcount::gpu {

// A visitor that hands every word to `Counter::count`.
template <class Counter>
struct EveryWord : Counter {
  static constexpr int turns = 1;
  static constexpr bool takes_groups = true;

  template <class Source>
  RNGCOUNT_DEVICE void group(Source& source, Place) {
    u32 raw[Source::group_steps];
    source.group(raw);
#pragma unroll
    for (const u32 word : raw) this->count(word);
  }
  RNGCOUNT_DEVICE void single_step(const u32* raw, Place) { this->count(*raw); }
  RNGCOUNT_DEVICE void flush() {}
};

// A visitor that watches a group of words, and makes them again if one may be in a window.
template <int Windows>
struct RareWords {
  static constexpr int turns = 1;
  static constexpr bool takes_groups = true;
  const FilterArguments& args;
  WindowWatch<Windows> watch{args};

  template <class Source>
  RNGCOUNT_DEVICE void group(Source& source, Place at) {
    auto replay = source.replay();
    u32 raw[Source::group_steps];
    source.group(raw);
#pragma unroll
    for (int k = 0; k < Source::group_steps; k += 2) watch.see(raw[k], raw[k + 1]);
    run_and_rejoin([&] {
      if (!watch.take_alarm()) return;
#pragma unroll 1
      for (int k = 0; k < Source::group_steps; ++k, ++at.turn)
        offer(args, at, replay.word(at.turn));
    });
  }
  RNGCOUNT_DEVICE void single_step(const u32* raw, Place at) { offer(args, at, *raw); }
  RNGCOUNT_DEVICE void flush() {}
};

template <class Source, int Windows>
__global__ void __launch_bounds__(128) word_filter(const __grid_constant__ FilterArguments args) {
  RareWords<Windows> visitor{args};
  walk<Source>(args.lanes, visitor);
}

template <int Edges>
struct Thresholds {
  u32 shortfall[Edges];  // 2^32 - edge: added to a word, it carries if the word reaches the edge
  u32 at_least[Edges];

  RNGCOUNT_DEVICE void count(u32 word) {
#pragma unroll
    for (int e = 0; e < Edges; ++e) {
      // The assembler takes two such carries in with one addition.
      asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, 0; }"
          : "+r"(at_least[e])
          : "r"(word), "r"(shortfall[e]));
    }
  }
};

// Counts, for each of up to `Edges` edges, the words that reach it.
template <class Source, int Edges>
__global__ void __launch_bounds__(128) count_thresholds(const __grid_constant__ BinArguments args) {
  EveryWord<Thresholds<Edges>> visitor{};
#pragma unroll
  for (u32 e = 0; e < Edges; ++e) visitor.shortfall[e] = e < args.edge_count ? -args.edges[e] : 0;
  walk<Source>(args.lanes, visitor);
#pragma unroll
  for (int e = 0; e < Edges; ++e) add_warp_counts(args.counts + e, visitor.at_least[e]);
}

// The number of edges that are at most `word`, given that it is from `low` to `high`.
RNGCOUNT_DEVICE u32 bin_of(u32 word, const u32* edges, u32 low, u32 high) {
  while (low < high) {
    const u32 middle = (low + high) / 2;
    if (edges[middle] <= word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// A histogram over many edges. A word's top bits nearly always settle its bin.
struct ManyBins {
  static constexpr u32 prefix_bits = 12, prefixes = 1 << prefix_bits, shift = 32 - prefix_bits;
  const ushort2* bins_of_prefix;
  const u32* edges;
  u32* counts;

  RNGCOUNT_DEVICE void count(u32 word) {
    const ushort2 bins = bins_of_prefix[word >> shift];
    atomicAdd(counts + bin_of(word, edges, bins.x, bins.y), 1);
  }
};

// Its dynamic shared memory is a u32 for each bin.
template <class Source>
__global__ void __launch_bounds__(256) count_bins(const __grid_constant__ BinArguments args) {
  __shared__ ushort2 bins_of_prefix[ManyBins::prefixes];
  extern __shared__ u32 bin_counts[];
  for (u32 prefix = threadIdx.x; prefix < ManyBins::prefixes; prefix += blockDim.x) {
    const u32 first = prefix << ManyBins::shift;
    const u32 last = first | ((1 << ManyBins::shift) - 1);
    bins_of_prefix[prefix] = make_ushort2(bin_of(first, args.edges, 0, args.edge_count),
                                          bin_of(last, args.edges, 0, args.edge_count));
  }
  for (u32 bin = threadIdx.x; bin <= args.edge_count; bin += blockDim.x) bin_counts[bin] = 0;
  __syncthreads();
  EveryWord<ManyBins> visitor{{bins_of_prefix, args.edges, bin_counts}};
  walk<Source>(args.lanes, visitor);
  __syncthreads();
  for (u32 bin = threadIdx.x; bin <= args.edge_count; bin += blockDim.x) {
    atomic_add(args.counts + bin, bin_counts[bin]);
  }
}

// The kernels of a family of sources, whose type NVRTC finds in `header`.
template <class Sources>
GeneratorKernels word_kernels(const std::string& header, const LaneSetup& setup) {
  using Source = typename Sources::template Source<1, 0, 4>;
  const Symbol many = symbol(word_filter<Source, 4>);
  GeneratorKernels kernels;
  kernels.header = header;
  kernels.shape.setup = setup;
  if (nvrtcGetTypeName<Sources>(&kernels.sources) != NVRTC_SUCCESS) throw std::bad_alloc();
  kernels.scans = {{symbol(word_filter<Source, 0>), symbol(word_filter<Source, 1>), many, many},
                   {symbol(count_thresholds<Source, 1>), symbol(count_thresholds<Source, 2>),
                    symbol(count_thresholds<Source, 4>)},
                   symbol(count_bins<Source>)};
  return kernels;
}

}  // namespace rngcount::gpu
