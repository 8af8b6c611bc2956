#include "device.cuh"

int main() {
  using namespace rngcount::peers;
  Peers peers;
  add_count_kernels(peers);
  add_code_kernels(peers);
  add_tally_kernels(peers);
  add_library_calls(peers);
  // scripts/bench sizes the grids that it tries by the number of multiprocessors.
  const auto greeting = [] {
    cudaDeviceProp device{};
    check(cudaGetDeviceProperties(&device, 0));
    return std::to_string(device.multiProcessorCount) + " SMs, " + device.name;
  };
  return serve(greeting, peers);
}
