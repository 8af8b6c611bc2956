// A peer is what a user would write instead of running rngcount. scripts/bench asks a peer program
// for one run per line of standard input,
//   JOB METHOD GENERATOR N BLOCKS THREADS SEED OFFSET LAYOUT SIZE
// and gets back a line "RESULT SECONDS", or "absent" from a program that was built without it.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "support/portable.hpp"

namespace rngcount::peers {

struct Run {
  u64 n = 0;
  u32 blocks = 1;
  u32 threads = 1;
  u64 seed = 0;
  u64 offset = 0;
  bool seed_plus_id = false;
  u32 size = 1;  // how many keys or weights

  [[nodiscard]] RNGCOUNT_SHARED u64 streams() const { return u64{blocks} * threads; }
  [[nodiscard]] u64 samples_of(u64 stream) const {
    return n / streams() + (stream < n % streams() ? 1 : 0);
  }
};

struct Outcome {
  std::variant<u64, double> result;
  double seconds = 0;
};

// By "JOB METHOD GENERATOR".
using Peers = std::map<std::string, std::function<Outcome(const Run&)>>;

// Prints the greeting, then answers requests until the input ends. Returns the exit status.
int serve(const std::function<std::string()>& greeting, const Peers& peers);

// For peers that model only the default layout from offset 0.
void require_default_streams(const Run& run);

// The sum of (key + 1) * count, by which histograms are compared.
u64 checksum(const std::vector<u64>& counts);

// Spread evenly over (0, 1], in a scrambled order.
std::vector<float> make_weights(u32 size);

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
Outcome timed(Work work) {
  Outcome outcome;
  outcome.seconds = seconds_of([&] { outcome.result = work(); });
  return outcome;
}

}  // namespace rngcount::peers
