// All that is compiled once for each vector target, behind plain functions and one interface.
#pragma once

#include <cstddef>
#include <memory>

#include "cpu/chunk.hpp"
#include "cpu/sieve.hpp"
#include "graph/graph.hpp"
#include "job/backend.hpp"

namespace rngcount::cpu {

enum class Target { avx512, avx2, baseline };
constexpr auto names_of(Target) { return names("AVX-512", "AVX2", "baseline"); }

// The raw words of a chunk's lanes, a few for each lane at a time.
class WordSource {
 public:
  virtual ~WordSource() = default;

  // How many words of each lane `generate` gives.
  virtual std::size_t depth() const = 0;

  // Moves to the start of a chunk. The first `generate` may begin up to `depth() - 1` words too
  // early, and the result says by how many.
  virtual std::size_t start(const Chunk& chunk) = 0;

  // Fills `depth()` slices, each with one word of every lane. No word exceeds the result.
  virtual u32 generate(LaneWords* slices) = 0;

  // Offers the sieve the rare words of a chunk of one-word steps, and returns true, if the source
  // has a faster way than to make every word. Otherwise it does nothing.
  virtual bool sift(const Chunk& /*chunk*/, Sieve& /*sieve*/) { return false; }
};

// What a job's words cost, in nanoseconds with AVX-512. The defaults are rough figures for the
// generic source.
struct SourceCosts {
  double word = 1;              // to make a word with `generate`
  double rare_word = 1;         // to scan a word for one window
  double extra_window = 0.025;  // to scan it for each further window
  double jump = 50;             // to move one lane by a Jump
  double seeding = 5;           // to seed one lane
  double skip_ahead = 10'000;   // to call `state_at`, which is scalar
  double plain_word = 3;        // to call `next()`, which is scalar too
};

// Arrays are aligned to 64 bytes, and may be read and written up to the end of a lane group.
struct WordKernels {
  std::unique_ptr<WordSource> (*source)(const Job& job, u64 words_per_step);
  SourceCosts (*source_costs)(const Job& job);
  std::size_t (*count_above)(const u32* words, std::size_t size, u32 bound);

  // Lists the positions of the words that are in the window, and returns how many there are.
  std::size_t (*select)(const u32* words, std::size_t size, Window window, u32* positions);
};

// A node's values in a batch. Those of a constant repeat after a lane group, so its stride is 0.
struct Column {
  const void* data = nullptr;
  std::size_t stride = lane_group;
};

// Computes a node from its operands. If it has fewer than three, `a` is passed again for the rest.
// A lookup has its table as `b`, and the table's size as `c`.
using Loop = void (*)(void* out, const Column& a, const Column& b, const Column& c,
                      std::size_t size);

// The loop for an operator that is not Math::exact. It calls the host's math library.
Loop library_loop(Op op, Type operands);

struct Extremes {
  double min, max;
};

// The sum of a batch first adds value k to part k % sum_parts.
constexpr std::size_t sum_parts = 32;

// A Sum for each lane of a vector, so that a batch is added without a sum across the lanes.
struct alignas(64) LaneSums {
  static constexpr std::size_t most_lanes = 8;
  double high[most_lanes]{}, low[most_lanes]{};
};

struct ColumnKernels {
  Loop (*loop_for)(const Graph& graph, const Node& node);
  double (*sum)(const double* values, std::size_t size);
  void (*accumulate)(LaneSums& sums, const double* values, std::size_t size);
  Extremes (*extremes)(const double* values, std::size_t size);  // meaningless with a NaN
  void (*add)(u64* values, u64 addend, std::size_t size);
};

// Null for a target that is not built in.
const WordKernels* word_kernels(Target target);
const ColumnKernels* column_kernels(Target target);

}  // namespace rngcount::cpu
