// Two faults that real samplers have, each with its repair.
#include <curand_kernel.h>

template <class T>
__device__ T gumbel(float uniform) {
  return -logf(-logf(uniform));
}

template <class T>
__device__ T safe_gumbel(float uniform) {
  return gumbel<T>(fminf(uniform, 1 - 0x1p-24F));
}

// Draws a slot with a chance in proportion to its weight, by rejection.
__device__ int pick(const float* weight, int size, curandState* state) {
  int slot;
  do {
    slot = static_cast<int>(curand_uniform(state) * size);
  } while (curand_uniform(state) > weight[slot]);
  return slot;
}

__device__ int safe_pick(const float* weight, int size, curandState* state) {
  int slot;
  do {
    slot = min(static_cast<int>(curand_uniform(state) * size), size - 1);
  } while (curand_uniform(state) > weight[slot]);
  return slot;
}
