// A whole program, with a kernel, Thrust and a main.
#include <curand_kernel.h>
#include <thrust/device_vector.h>
#include <thrust/random.h>
#include <thrust/reduce.h>

#include <cstdio>

__device__ bool in_circle(curandState* state) {
  const float x = curand_uniform(state), y = curand_uniform(state);
  return x * x + y * y <= 1;
}

__device__ unsigned thrust_draw(unsigned skipped) {
  thrust::minstd_rand engine;
  engine.discard(skipped);
  return engine();
}

__global__ void count_hits(int* hits) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  curandState state;
  curand_init(1, blockIdx.x * blockDim.x + threadIdx.x, 0, &state);
  atomicAdd(&total, in_circle(&state));
  __syncthreads();
  if (threadIdx.x == 0) hits[blockIdx.x] = total;
}

int main() {
  thrust::device_vector<int> hits(64);
  count_hits<<<64, 64>>>(thrust::raw_pointer_cast(hits.data()));
  std::printf("%f\n", thrust::reduce(hits.begin(), hits.end()) / 1024.0);
}
