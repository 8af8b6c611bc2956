// The kernels that serve a generator, and how they are launched. The workers know no more than this
// of any generator.
#pragma once

#include <optional>
#include <string>

#include "gpu/kernels/arguments.hpp"
#include "gpu/kernels/symbols.hpp"
#include "gpu/memory.hpp"

namespace rngcount::gpu {

// A .cu file sets these structures member by member. If a designated initializer skips a member
// that has a default, nvcc 12.0 silently drops those that follow it.

// What must be done before each launch, so that its lanes can start.
struct LaneSetup {
  void (*run)(Lanes& lanes, u32 step_words, Buffer& memory, cudaStream_t stream) = nullptr;
  std::vector<Symbol> kernels = {};  // those that `run` launches
  u64 max_words = ~u64{0};  // the most words of one stream that it can prepare for one launch
  double cost = 40;         // starting a lane takes as long as this many steps
};

// How a kernel's threads take their lanes.
struct LaunchShape {
  LaneSetup setup = {};
  u32 step_words = 1;
  u32 step_turns = 1;
  u32 thread_lanes = 1;
  u32 step_multiple = 4;  // of a segment's length; 4 keeps a warp in step over blocks of four words
  double drain = 0.3;     // the part of a wave that is lost because the last blocks end unevenly
  u64 most_places = ~u64{0};  // in one launch

  // If set, a step is a counter's block of four words, which holds whole turns of `step_words`. No
  // launch then crosses a multiple of 2^32 in the position or in the subsequence.
  bool by_blocks = false;

  u32 width_multiple = 1;  // a launch's width is rounded up to this
};

// Scans in which one thread takes many lanes.
struct WideScans {
  FilterSymbols filters = {};
  ThresholdSymbols thresholds = {};  // may be null
  u32 threads = 128;
  LaunchShape shape = {};
  u32 least_percent = 0;
  u32 least_width = 1;

  // If set, it has an `evaluate_in_passes` of the same shape, for light programs.
  std::string evaluation_header = {};

  // They round the tile's width up, which must cost less than they gain.
  bool suit(const Tile& tile) const {
    return tile.width() >= least_width &&
           100 * tile.width() >= least_percent * round_up(tile.width(), shape.width_multiple);
  }
};

// The defaults describe a program that draws nothing.
struct GeneratorKernels {
  // A family of sources, as in sources.cuh, and the header that NVRTC needs for it.
  std::string sources = "NoSources";
  std::string header = "gpu/kernels/sources.cuh";
  u32 block_words = 1;  // the sources make this many words at once

  LaunchShape shape = {};  // of every kernel that walks those sources
  WordScanSymbols scans = {};
  std::optional<WideScans> wide = {};
};

// What the choice among a generator's kernels may depend on.
struct KernelQuery {
  Streams streams;
  u64 stream_count;
  bool fast_fp64;
  bool byte_matrices;
};

GeneratorKernels kernels_for(Generator generator, const KernelQuery& query);

}  // namespace rngcount::gpu
