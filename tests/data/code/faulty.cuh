// Code that faults, or that one thread's stream cannot model. The tests find a line by its comment.
#include <curand_kernel.h>

#include <cassert>

__constant__ int primes[5] = {2, 3, 5, 7, 11};
__device__ unsigned total;
__device__ curandState states[64];

__device__ int past_table(const float* table, long k) {
  return table[k] > 0.5f;  // past a table
}

__device__ int past_constant(long k) {
  return primes[k];  // past a constant
}

__device__ int read_past_local(unsigned word, long k) {
  int before[4], digits[4];
  for (int j = 0; j < 4; ++j) before[j] = word >> j, digits[j] = word >> 8 * j;
  return before[word % 4] + digits[k];  // read past a local array
}

__device__ int write_past_local(unsigned word, long k) {
  short digits[6] = {};
  digits[k] = 1;  // write past a local array
  return digits[word % 6];
}

__device__ __noinline__ int asserted(long k) {
  assert(k != 1);  // an assert
  return k;
}

template <class State>
__device__ int endless(State* s, bool is_stuck) {
  int passes = 0;
  while (curand_uniform(s) < (is_stuck ? 2.0f : 0.5f)) ++passes;  // an endless loop
  return passes;
}

__device__ float through_shared(float x) {
  __shared__ float tile[64];
  return (tile[threadIdx.x % 64] = x) + tile[3];  // shared memory
}

__device__ float from_neighbour(float x) {
  return __shfl_xor_sync(~0u, x, 1);  // a warp operation
}

__device__ unsigned counted(unsigned word) {
  return atomicAdd(&total, word);  // an atomic operation
}

__device__ unsigned after_barrier(unsigned word) {
  __syncthreads();  // a barrier
  return word;
}

__device__ unsigned stored(unsigned word) {
  return total = word;  // a write to total
}

__device__ float from_other_state(long thread) {
  return curand_uniform(&states[thread % 64]);  // does not come from `state`
}

__device__ float reseeded(long index) {
  curandState own;
  curand_init(1, index, 0, &own);  // curand_init inside
  return curand_uniform(&own);
}

__device__ unsigned slept(unsigned word) {
  asm volatile("nanosleep.u32 %0;" ::"r"(word));  // 'nanosleep.u32' is unknown
  return word;
}

__device__ float from_unset_state() {
  curandState own{};
  return curand_uniform(&own);  // an unset state
}
