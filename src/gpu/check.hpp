// The one check of CUDA runtime calls.
#pragma once

#include <cuda_runtime_api.h>

namespace rngcount::gpu {

// Throws a Failure that says what was being done.
[[noreturn]] void fail(const char* doing, const char* reason);

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) fail(doing, cudaGetErrorString(status));
}

}  // namespace rngcount::gpu
