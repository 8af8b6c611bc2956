// Loops that carry something from one pass, or one sample, to the next; and some that do not.
#pragma once
#include <curand_kernel.h>

template <class State>
__device__ float upper_half(State* s) {
  float x;
  do x = curand_uniform(s);
  while (x < 0.5f);
  return x;
}

template <class State>
__device__ float short_normal(State* s) {
  float x;
  do x = curand_normal(s);
  while (fabsf(x) > 1);
  return x;
}

template <class State>
__device__ int heads(State* s) {
  int count = 0;
  while (curand_uniform(s) < 0.5f) ++count;
  return count;
}

template <class State>
__device__ float last_rejected(State* s) {
  float last = 0;
  for (float x; (x = curand_uniform(s)) < 0.5f;) last = x;
  return last;
}

template <class State>
__device__ float widening(State* s) {
  float limit = 0.1f, x;
  while ((x = curand_uniform(s)) > limit) limit += 0.1f;
  return x;
}

template <class State>
__device__ int counted_in_array(State* s) {
  int counts[3] = {};
  while (curand(s) & 1) ++counts[curand(s) % 3];
  return counts[1];
}

// The loop's chance of ending depends on an earlier draw.
template <class State>
__device__ float below_first(State* s) {
  const float first = 0.1f + curand_uniform(s);
  while (curand_uniform(s) > first) {
  }
  return first;
}

template <class State>
__device__ float peek(State s) {
  return curand_uniform(&s);
}

// The next sample starts at a draw that this one has seen to be large.
template <class State>
__device__ float stops_before_large(State* s) {
  const float x = curand_uniform(s);
  while (peek(*s) < 0.5f) curand(s);
  return x;
}

template <class State>
__device__ float skips_one_small(State* s) {
  const float x = curand_uniform(s);
  if (peek(*s) < 0.5f) curand(s);
  return x;
}

template <class State>
__device__ int late_fault(State* s) {
  int bits[32] = {}, sum = 0;
  for (int k = 0; curand_uniform(s) < 0.5f; ++k) {
    bits[curand(s) % 32] = 1;
    sum |= bits[k];
  }
  return sum;
}

__device__ inline int collatz_steps(unsigned n) {
  int steps = 0;
  for (; n > 1 && steps < 5000; ++steps) n = n & 1 ? 3 * n + 1 : n / 2;
  return steps;
}

__device__ inline int repaired_pick(const float* weight, int size, curandState* state) {
  int slot;
  do {
    slot = static_cast<int>(fminf(curand_uniform(state) * size, size - 1));
  } while (curand_uniform(state) > weight[slot]);
  return slot;
}

#ifdef __CUDACC__
__device__ inline float rounded_product(float a, float b) {
  asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif
