// A library is data: how it deals streams out to samples, what it returns, and how to replay it.
// The defaults describe the plain kernel, in which thread t draws from subsequence t.
#pragma once

#include "library/draws.hpp"
#include "library/sampling.hpp"

namespace rngcount {

std::string curand_init_line(u64 seed, u64 subsequence, u64 offset);

struct Library {
  enum class GridFrom { user, user_or_gpu, library };

  std::string_view name;               // as --layout spells it
  std::string_view function;           // the one that it models, which draws once per sample; or ""
  std::optional<Generator> generator;  // if it has only one

  // It takes --calls and needs --n, and a sample is an element of an array. It has no --offset.
  bool makes_arrays = false;
  bool seed_per_stream = false;
  bool offset_counts_samples = false;  // of all streams together, and not words of each
  GridFrom grid_from = GridFrom::user;

  // The questions of `compare`. The first is also what other commands ask by default.
  std::vector<std::string> edges = {"u == 1",    "d == 1",       "half(u) == 1", "bf16(u) == 1",
                                    "u < 1e-7f", "fabsf(z) > 4", "w & 1"};

  // What `u` and `w`, `d` and `z` are, or nothing for a kind of draw that it lacks.
  std::optional<Draw> (*draw)(DrawKind, Generator) = [](DrawKind kind, Generator drawing) {
    return std::optional(curand_draw(kind, drawing));
  };
  bool uses_curand = true;  // if not, an expression may not call cuRAND
  bool has_word = true;     // if not, an expression may not read `w`

  // Sets the grid, and throws a UsageError for what the library would do differently.
  void (*complete)(Sampling&, const SamplingOptions&) = nullptr;
  Lattice (*lattice)(const Sampling&) = [](const Sampling& s) {
    return Lattice{.streams = s.grid.size()};
  };

  // The call that makes the samples, and what follows "philox, seed 0" in their description.
  std::string (*call)(const Sampling&) = [](const Sampling&) { return std::string(); };
  std::string (*order)(const Sampling&) = [](const Sampling& s) {
    return ", grid " + s.grid.text();
  };

  // The line to paste that starts these streams. For arrays, it gives that element of that call.
  std::string (*replay)(const Sampling&, u64 call, u64 element) = [](const Sampling& s, u64, u64) {
    return curand_init_line(s.seed, s.subsequence, s.offset);
  };
};

const Library& library_of(Layout layout);

// Throws a UsageError if the library lacks that kind of draw.
Draw draw_of(Layout layout, DrawKind kind, Generator generator);

// The layouts of the libraries that have a property, as in "cupy or torch".
std::string layouts_with(bool Library::*property);

Library subsequence_library();
Library seed_plus_id_library();
Library curand_host_library();
Library cupy_library();
Library torch_library();

// What the array libraries share: cuRAND's uniform, with 1 turned into 0.
Library array_library();

// Streams of which each stands for one seed, from that of `from` up, and starts at the step that
// holds one sample of `from`. Under seed `from.seed + k`, that sample has the index `first + k`.
struct SamplesBySeed {
  Sampling sampling;
  u64 first = 0, seeds = 0;
};
SamplesBySeed samples_by_seed(const Sampling& from, u64 index, u64 step_words, u64 step_turns);

// The grid of a library that fills the GPU with blocks of 256 threads.
inline Grid full_grid(u64 multiprocessors, u64 threads_on_each) {
  return {multiprocessors * (threads_on_each / 256), 256};
}

}  // namespace rngcount
