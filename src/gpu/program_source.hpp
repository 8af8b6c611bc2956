// An Evaluation as the source of a kernel.
#pragma once

#include <string>

#include "gpu/backend.hpp"

namespace rngcount::gpu {

// How the words reach a compiled Step.
enum class Feed {
  lanes,       // each thread takes one lane
  passes,      // each thread takes several, in the shape of the generator's WideScans
  candidates,  // a scan for the step's filtered word comes first
};

struct KernelSource {
  std::string text;
  u32 threads = 0;
  u32 shared_bytes = 0;
  std::vector<u64> constants{};  // a table that follows those of the graph
  Feed feed = Feed::lanes;
};

// The job's question is an Evaluation.
KernelSource source_of(const Job& job, const Device& device);

// Whether the formula only counts `u == 1`.
bool counts_uniform_one(const Formula& formula);

// Roughly what a sample costs, where a scanned word costs 1.
u64 sample_cost(const Step& step);

// Whether the threads of a walk each take a segment of a stream, and so need no bookmarks.
bool has_segments(const Job& job);

}  // namespace rngcount::gpu
