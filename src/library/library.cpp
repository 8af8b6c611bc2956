#include "library/library.hpp"

#include "library/programs.hpp"
#include "support/error.hpp"
#include "support/listed.hpp"

namespace rngcount {
namespace {

const std::vector<Library>& libraries() {
  static const std::vector all{subsequence_library(), seed_plus_id_library(), curand_host_library(),
                               cupy_library(),        torch_library(),        triton_library(),
                               jax_library(),         jax_legacy_library(),   numba_library()};
  return all;
}

}  // namespace

const Library& library_of(Layout layout) {
  return libraries().at(static_cast<std::size_t>(layout));
}

std::vector<std::string_view> names_of(Layout) {
  std::vector<std::string_view> all;
  for (const Library& library : libraries()) all.push_back(library.name);
  return all;
}

Draw draw_of(Layout layout, DrawKind kind, Generator generator) {
  const Library& library = library_of(layout);
  std::optional<Draw> draw = library.draw(kind, generator);
  if (!draw) {
    throw UsageError("--layout {} has no {}; write the expression in u, or choose another --layout",
                     library.name, name(kind));
  }
  if (draw->function.empty()) draw->function = library.function;
  return std::move(*draw);
}

std::string layouts_with(const std::function<bool(const Library&)>& property) {
  std::vector<std::string_view> found;
  for (const Library& library : libraries()) {
    if (property(library)) found.push_back(library.name);
  }
  return listed(found, "or");
}

std::string_view function_of(const Sampling& sampling) {
  return draw_of(sampling.layout, sampling.draw, sampling.generator).function;
}

std::string replay_line(const Sampling& sampling, const Program& program, u64 call, u64 element) {
  const Library& library = library_of(sampling.layout);
  const bool as_word = library.replay_word != nullptr && reads_first_as_word(program);
  return (as_word ? library.replay_word : library.replay)(sampling, call, element);
}

std::optional<Layout> only_layout_of(Generator generator) {
  if (traits_of(generator).curand_state != nullptr) return std::nullopt;
  for (const Layout layout : every<Layout>()) {
    if (library_of(layout).generator == generator) return layout;
  }
  return std::nullopt;
}

Streams kernel_streams(const Sampling& sampling) {
  return {sampling.seed, sampling.subsequence, sampling.offset,
          library_of(sampling.layout).seed_per_stream,
          sampling.init ? sampling.init->compiled.get() : nullptr};
}

Library array_library() {
  Library library;
  library.draws_once = library.makes_arrays = true;
  library.takes_subsequence = false;
  library.usual_questions = {"u == 0", "half(u) == 1", "bf16(u) == 1", "u < 1e-7f"};
  return library;
}

Library counter_library() {
  Library library = array_library();
  library.uses_curand = false;
  library.pairs_elements = true;
  library.usual_questions.insert(library.usual_questions.end(), {"fabsf(z) > 4", "w & 1"});
  library.grid_from = Library::GridFrom::library;
  library.complete = [](Sampling& s, const SamplingOptions&) { s.grid = {1, 1}; };
  library.order = [](const Sampling&) { return std::string(); };
  return library;
}

}  // namespace rngcount
