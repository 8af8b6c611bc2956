// cuRAND on the CPU: its device API compiled for the host, and its host generator.

#include <bit>
#include <fstream>

#include "curand_streams.hpp"
#include "host.hpp"

namespace rngcount::peers {
namespace {

template <class State>
Outcome count_edges(const Run& run) {
  return count_streams(run, [&](u64 stream) { return count_plainly<Edge, State>(run, stream); });
}

// Writes floats to /dev/null. The result is the sum of the bits of the first batch.
Outcome write_floats(const Run& run, curandRngType_t type) {
  const Generator generator = make_generator(curandCreateGeneratorHost, type, run);
  std::ofstream sink;
  sink.exceptions(std::ios::failbit | std::ios::badbit);
  sink.open("/dev/null", std::ios::binary);
  std::vector<float> batch(1 << 20);
  return timed([&] {
    u64 bits = 0;
    for (u64 done = 0; done < run.n; done += batch.size()) {
      batch.resize(std::min(batch.size(), run.n - done));
      check(curandGenerateUniform(generator.get(), batch.data(), batch.size()));
      sink.write(reinterpret_cast<const char*>(batch.data()),
                 static_cast<std::streamsize>(batch.size() * sizeof(float)));
      if (done != 0) continue;
      for (const float value : batch) bits += std::bit_cast<u32>(value);
    }
    return bits;
  });
}

}  // namespace

void add_curand_on_host(Peers& peers) {
  for_each_generator([&](const std::string& name, auto state, curandRngType_t type) {
    peers["edge plain " + name] = count_edges<decltype(state)>;
    peers["floats host-generator " + name] = [type](const Run& run) {
      return write_floats(run, type);
    };
  });
}

}  // namespace rngcount::peers
