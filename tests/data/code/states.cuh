// The ways in which kernels handle a cuRAND state.
#pragma once
#include <curand_kernel.h>

// The caller's state does not move, so it draws the same words again.
template <class State>
__device__ __noinline__ float peek_by_value(State s) {
  const float first = curand_uniform(&s);
  return first + 2 * curand_uniform(&s);
}

template <class State>
__device__ float ahead_of_next(State& s) {
  const float ahead = peek_by_value(s);
  return ahead - curand_uniform(&s);
}

template <class State>
__device__ float written_back(State* global) {
  State local = *global;
  float sum = 0;
  while (sum < 1) sum += curand_uniform(&local);
  *global = local;
  return sum;
}

// It takes a step back if the draws are poor.
template <class State>
__device__ unsigned rewound(State& s) {
  const State saved = s;
  unsigned sum = 0;
  while (sum % 3 == 0) sum = sum / 2 + curand(&s);
  if (sum & 8) s = saved;
  return sum ^ curand(&s);
}

template <class State>
__device__ unsigned after_skip(State* s, unsigned long long words) {
  skipahead(words, s);
  return curand(s);
}

template <class State>
struct Sampler {
  int calls;
  State state;
  __device__ __noinline__ float next() { return curand_uniform(&state) * ++calls; }
};

template <class State>
__device__ float through_member(State& s) {
  Sampler<State> sampler{0, s};
  float most = sampler.next();
  while (most < 1.5f) most = sampler.next();
  s = sampler.state;
  return most;
}

// An odd number of normals leaves one cached for the next sample.
template <class State>
__device__ float some_normals(State* s) {
  float sum = 0;
  for (unsigned count = curand(s) % 4; count > 0; --count) sum += curand_normal(s);
  return sum;
}

__device__ inline unsigned place_in_grid() {
  return threadIdx.x + 100 * blockIdx.x + 10000 * blockDim.x + 1000000 * gridDim.x + threadIdx.y +
         blockDim.z;
}
