// The program that rngcount replaces, to be timed as a whole process: plain_program N SEED prints
// how many of N Philox uniforms are exactly 1, on a grid of 192 blocks of 64 threads.

#include <curand_kernel.h>

#include <cstdio>
#include <cstdlib>

namespace {

using Count = unsigned long long;
using State = curandStatePhilox4_32_10_t;

constexpr int blocks = 192;
constexpr int threads = 64;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "plain_program: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void start_streams(Count seed, State* states) {
  const unsigned id = blockIdx.x * threads + threadIdx.x;
  curand_init(seed, id, 0, &states[id]);
}

__global__ void count_ones(const State* states, Count n, Count* total) {
  const unsigned id = blockIdx.x * threads + threadIdx.x;
  State state = states[id];
  Count ones = 0;
  for (Count i = id; i < n; i += blocks * threads) ones += curand_uniform(&state) == 1.0F;
  atomicAdd(total, ones);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: plain_program N SEED\n", stderr);
    return 2;
  }
  State* states = nullptr;
  Count* total = nullptr;
  check(cudaMalloc(&states, sizeof(State) * blocks * threads));
  check(cudaMalloc(&total, sizeof(Count)));
  check(cudaMemset(total, 0, sizeof(Count)));
  start_streams<<<blocks, threads>>>(std::strtoull(argv[2], nullptr, 10), states);
  count_ones<<<blocks, threads>>>(states, std::strtoull(argv[1], nullptr, 10), total);
  check(cudaGetLastError());
  Count ones = 0;
  check(cudaMemcpy(&ones, total, sizeof ones, cudaMemcpyDeviceToHost));
  std::printf("%llu\n", ones);
}
