// An Evaluation as the source of a kernel.
#pragma once

#include <string>

#include "gpu/backend.hpp"

namespace rngcount::gpu {

struct KernelSource {
  std::string text;
  u32 threads = 0;
  u32 shared_bytes = 0;
};

KernelSource fast_source(const Job& job, const Evaluation& evaluation, const Device& device);
KernelSource reference_source(const Job& job, const Evaluation& evaluation);

// Whether the formula only counts `u == 1`.
bool counts_uniform_one(const Formula& formula);

// Roughly what a sample costs, where a scanned word costs 1.
u64 sample_cost(const Step& step);

}  // namespace rngcount::gpu
