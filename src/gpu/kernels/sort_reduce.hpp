// The reference for reduce-by-key: Thrust's sort, then CUB's ReduceByKey.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "gpu/kernels/arguments.hpp"
#include "job/tally.hpp"

namespace rngcount::gpu {

// `samples` is on the device, and is reordered.
std::vector<Group> sort_and_reduce(Pair* samples, int count, bool valued, cudaStream_t stream);

}  // namespace rngcount::gpu
