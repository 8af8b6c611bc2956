// Which samples a run draws.
#pragma once

#include <optional>
#include <string>

#include "graph/program.hpp"
#include "job/init.hpp"
#include "rng/generator.hpp"
#include "rng/lattice.hpp"

namespace rngcount {

std::vector<std::string_view> names_of(Layout);

struct Grid {
  static constexpr u64 max_blocks = 0x7FFFFFFF, max_threads = 1024;

  u64 blocks = 192;
  u64 threads = 64;

  u64 size() const { return blocks * threads; }
  std::string text() const { return std::to_string(blocks) + "x" + std::to_string(threads); }
  bool operator==(const Grid&) const = default;
};

constexpr u64 max_samples = 0x7FFFFFFFFFFFFFFF;

// The arguments of the kernel's own `curand_init`. A row that was only read from a file has the
// text alone.
struct InitOption {
  std::string text;
  std::shared_ptr<const Init> compiled{};

  bool operator==(const InitOption& other) const { return text == other.text; }
};

// The options that choose samples, as the user gave them.
struct SamplingOptions {
  Layout layout{};
  u64 seed = 0;
  u64 n = 0;
  std::optional<Generator> generator;
  std::optional<Grid> grid;
  std::optional<u64> subsequence, offset, calls;
  std::optional<InitOption> init{};
  DrawKind draw{};  // the first that a sample makes
};

// Everything that decides which samples a run draws.
struct Sampling {
  Generator generator{};
  Layout layout{};
  u64 seed = 0, subsequence = 0, offset = 0;
  Grid grid;
  u64 n = 0;  // in one call
  u64 calls = 1;
  std::optional<InitOption> init{};
  DrawKind draw{};  // which of a library's functions makes them, if it models functions

  u64 samples() const { return n * calls; }

  // What the back ends take words from, for a scan or for an evaluation.
  Generator word_source(bool scanned = false) const;
  Streams streams() const;
  Lattice lattice() const;

  // Whether the samples of the smaller of these two are the first samples of the other.
  bool shares_samples_with(const Sampling& other) const {
    return lattice() == other.lattice() && streams() == other.streams();
  }

  // Throws a UsageError unless every stream has room for the words that its samples need.
  void check_room(u64 words_per_step, u64 turns_per_step) const;

  // A seed of this run that leaves a part of the generator's state stuck at zero. Those that
  // --init makes are left to `survey_starts`.
  std::optional<u64> degenerate_seed() const;

  bool operator==(const Sampling&) const = default;
};

// Fills in what the layout fixes. Throws a UsageError for whatever it does not model.
Sampling resolve(const SamplingOptions& options);

// One stream, for a program that draws nothing and reads only its sample's index.
inline Sampling indices_to(u64 end) { return {.grid = {1, 1}, .n = end}; }

// The seed among so many from `first` on that leaves a part of the state stuck at zero, if any.
std::optional<u64> degenerate_seed_among(Generator generator, u64 first, u64 count);

// What is wrong with a seed that `degenerate_seed` gave.
std::string degeneracy_of(u64 seed);

}  // namespace rngcount
