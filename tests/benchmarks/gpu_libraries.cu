// No kernel of one's own: cuRAND's host API fills a buffer, and Thrust or CUB reads it.

#include <thrust/count.h>
#include <thrust/execution_policy.h>

#include <algorithm>
#include <cub/device/device_histogram.cuh>

#include "device.cuh"

namespace rngcount::peers {
namespace {

// About a gigabyte, and a whole number of rounds of every generator's threads.
constexpr u64 batch_size = u64{200} * 5 * 262144;

// Times use(values, size) over the run's samples, a batch at a time.
template <class Use>
double seconds_by_batch(const Run& run, curandRngType_t type, Use use) {
  const Generator generator = make_generator(curandCreateGenerator, type, run);
  const Buffer<float> batch(std::clamp<u64>(run.n, 1, batch_size));
  return device_seconds([&] {
    for (u64 done = 0; done < run.n; done += batch_size) {
      const u64 size = std::min(batch_size, run.n - done);
      check(curandGenerateUniform(generator.get(), batch.data(), size));
      use(batch.data(), static_cast<int>(size));
    }
  });
}

Outcome count_with_thrust(const Run& run, curandRngType_t type) {
  u64 hits = 0;
  const double seconds = seconds_by_batch(run, type, [&](const float* values, int size) {
    hits += thrust::count(thrust::device, values, values + size, 1.0F);
  });
  return {hits, seconds};
}

__global__ void accumulate(const u32* counts, u64* totals) {
  totals[blockIdx.x] += counts[blockIdx.x];
}

Outcome histogram_with_cub(const Run& run) {
  const Buffer<u32> counts(run.size);
  const Buffer<u64> totals(run.size);
  const auto keys = static_cast<float>(run.size);
  std::size_t bytes = 0;
  // Bins 1 / (keys - 1) wide, as in key_of.
  const auto histogram = [&](void* scratch, const float* values, int size) {
    check(cub::DeviceHistogram::HistogramEven(scratch, bytes, values, counts.data(),
                                              static_cast<int>(run.size) + 1, 0.0F,
                                              keys / (keys - 1), size));
  };
  histogram(nullptr, nullptr, batch_size);
  const Buffer<char> scratch(bytes);
  const double seconds =
      seconds_by_batch(run, CURAND_RNG_PSEUDO_PHILOX4_32_10, [&](const float* values, int size) {
        histogram(scratch.data(), values, size);
        accumulate<<<run.size, 1>>>(counts.data(), totals.data());
        check(cudaGetLastError());
      });
  return {checksum(totals.download()), seconds};
}

}  // namespace

void add_library_calls(Peers& peers) {
  for_each_generator([&](const std::string& name, auto, curandRngType_t type) {
    peers["edge cuRAND+Thrust " + name] = [type](const Run& run) {
      return count_with_thrust(run, type);
    };
  });
  peers["histogram cuRAND+CUB philox"] = histogram_with_cub;
}

}  // namespace rngcount::peers
