// What the CPU peers share. They run on one core.
#pragma once

#include <algorithm>

#include "peer.hpp"

namespace rngcount::peers {

void add_random123(Peers& peers);
void add_code_on_host(Peers& peers);
void add_curand_on_host(Peers& peers);
void add_mkl(Peers& peers);

// Times the sum of count_stream(stream) over the streams that hold a sample.
template <class CountStream>
Outcome count_streams(const Run& run, CountStream count_stream) {
  return timed([&] {
    u64 hits = 0;
    for (u64 stream = 0; stream < std::min(run.n, run.streams()); ++stream) {
      hits += count_stream(stream);
    }
    return hits;
  });
}

// Makes the compiler compute a value that nothing reads.
inline void keep(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

}  // namespace rngcount::peers
