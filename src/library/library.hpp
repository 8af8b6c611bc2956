// A library is data: how it deals streams out to samples, what it returns, and how to replay it.
// The defaults describe the plain kernel, in which thread t draws from subsequence t.
#pragma once

#include "library/draws.hpp"
#include "library/sampling.hpp"

namespace rngcount {

std::string curand_init_line(u64 seed, u64 subsequence, u64 offset);

// The function that makes these samples, or "".
std::string_view function_of(const Sampling& sampling);

// The streams of the plain kernel.
Streams kernel_streams(const Sampling& sampling);

struct Library {
  enum class GridFrom { user, user_or_gpu, library };

  std::string_view name;               // as --layout spells it
  std::string_view function;           // the one that gives `u`, if it models functions; or ""
  std::optional<Generator> generator;  // if it has only one

  bool is_in_all = true;        // --layout all includes it
  bool draws_once = false;      // a sample is one result of a function, so it makes one draw
  bool makes_arrays = false;    // a sample is an element of an array
  bool pairs_elements = false;  // `sample` may take two consecutive elements for one attempt

  // The options that it takes, and how they start its streams.
  bool needs_size = false;  // --n has no default
  bool takes_calls = false;
  bool takes_subsequence = true;
  bool takes_offset = true;
  bool takes_key = false;  // --jax-key
  bool seed_per_stream = false;
  bool offset_counts_samples = false;  // of all streams together, and not words of each
  GridFrom grid_from = GridFrom::user;

  // The questions of `compare`. The first is also what other commands ask by default.
  std::vector<std::string> usual_questions = {
      "u == 1", "d == 1", "half(u) == 1", "bf16(u) == 1", "u < 1e-7f", "fabsf(z) > 4", "w & 1"};

  // What `u` and `w`, `d` and `z` are, or nothing for a kind of draw that it lacks.
  std::optional<Draw> (*draw)(DrawKind, Generator) = [](DrawKind kind, Generator drawing) {
    return std::optional(curand_draw(kind, drawing));
  };
  bool uses_curand = true;  // if not, an expression may not call cuRAND
  bool has_word = true;     // if not, an expression may not read `w`

  // Sets the grid, and throws a UsageError for what the library would do differently.
  void (*complete)(Sampling&, const SamplingOptions&) = nullptr;

  // The words that its draws take, where their streams start, and which sample lies at which place.
  // A scan reads one word of each sample, so it may need another source.
  Generator (*word_source)(const Sampling&, bool scanned) = [](const Sampling& s, bool) {
    return s.generator;
  };
  Streams (*streams)(const Sampling&) = kernel_streams;
  Lattice (*lattice)(const Sampling&) = [](const Sampling& s) {
    return Lattice{.streams = s.grid.size()};
  };

  // The call that makes the samples, and what follows "philox, seed 0" in their description.
  std::string (*call)(const Sampling&) = [](const Sampling& s) {
    return std::string(function_of(s));
  };
  std::string (*order)(const Sampling&) = [](const Sampling& s) {
    return ", grid " + s.grid.text();
  };

  // Where it draws once, the line to paste that makes these samples. For arrays, the line gives
  // that element of that call.
  std::string (*replay)(const Sampling&, u64 call, u64 element) = nullptr;

  // The same for an expression that reads only `w`, if another function gives that.
  std::string (*replay_word)(const Sampling&, u64 call, u64 element) = nullptr;

  // Where samples are no elements, the line after which a stream's next draw is from these words.
  std::string (*resume)(const Sampling&, const Start& at) = [](const Sampling&, const Start& at) {
    return curand_init_line(at.seed, at.subsequence, at.offset);
  };
};

const Library& library_of(Layout layout);

// Throws a UsageError if the library lacks that kind of draw.
Draw draw_of(Layout layout, DrawKind kind, Generator generator);

// The library's replay line for an element, as this program reads it.
std::string replay_line(const Sampling& sampling, const Program& program, u64 call, u64 element);

// The layouts of the libraries that have a property, as in "cupy or torch".
std::string layouts_with(const std::function<bool(const Library&)>& property);

// For a generator that cuRAND lacks, the first layout that has it.
std::optional<Layout> only_layout_of(Generator generator);

Library subsequence_library();
Library seed_plus_id_library();
Library curand_host_library();
Library cupy_library();
Library torch_library();
Library triton_library();
Library jax_library();
Library jax_legacy_library();
Library numba_library();

// What the libraries share whose functions fill an array with uniforms from 0 up to 1.
Library array_library();

// What those share whose arrays are one stream of a counter-based generator of their own.
Library counter_library();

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

// A position in the list of GPUs that --card names. The first stands in where `--layout all` finds
// no GPU.
enum class Card : u8 {};
std::vector<std::string_view> names_of(Card);

Grid full_grid(Card card);

}  // namespace rngcount
