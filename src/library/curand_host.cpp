// cuRAND's host API, in its default ordering.
//
// Its threads take turns to give a run of words, and an offset skips words in that order, whatever
// is generated next. From there on each thread gives a run of results. So where a result takes two
// words, a thread whose run the offset has passed is still only one run of words ahead of the rest.
#include "library/library.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

bool is_philox(const Sampling& s) { return s.generator == generator_of<Philox>; }

// The words of a run.
u64 run_of(const Sampling& s) { return is_philox(s) ? 4 : 1; }

// The words that stand behind one unit of the offset. Philox counts single normals, and the other
// generators count pairs.
u64 words_of_unit(const Sampling& s) {
  const bool is_wide = s.draw == DrawKind::normal
                           ? !is_philox(s)
                           : s.draw == DrawKind::uniform_double && fills_words(s.generator);
  return is_wide ? 2 : 1;
}

std::optional<Draw> draw_for(DrawKind kind, Generator generator) {
  Draw draw = curand_draw(kind, generator);
  if (kind == DrawKind::uniform_double) {
    if (generator == generator_of<Philox>) draw = curand_wide_double();
    draw.function = "curandGenerateUniformDouble";
  } else if (kind == DrawKind::normal) {
    draw = adjusted(draw, plus_zero);
    draw.function = "curandGenerateNormal";
  }
  return draw;
}

void complete(Sampling& s, const SamplingOptions&) {
  if (traits_of(s.generator).curand_state == nullptr)
    throw UsageError("cuRAND has no {}; choose another --gen or --layout", name(s.generator));
  s.grid = s.generator == generator_of<Xorwow> ? Grid{64, 64}
           : is_philox(s)                      ? Grid{256, 256}
                                               : Grid{320, 256};
}

// Where units are wide, the streams start at the round of runs in which the offset lies.
Streams streams_of(const Sampling& s) {
  Streams streams{s.seed};
  if (words_of_unit(s) == 1) return streams;
  const u64 run = run_of(s), round = run * s.grid.size();
  streams.offset = s.offset / round * run;
  streams.early_streams = s.offset % round / run;
  streams.early_words = run;
  return streams;
}

Lattice lattice_of(const Sampling& s) {
  const u64 run = run_of(s), threads = s.grid.size();
  if (words_of_unit(s) == 1) return {threads, run, s.offset};
  const u64 results = s.draw == DrawKind::normal ? 2 : 1;
  return {threads, run * results, s.offset % (run * threads) * results};
}

std::string replay(const Sampling& s, u64 /*call*/, u64 /*element*/) {
  const std::string offset = fmt::format(" curandSetGeneratorOffset(generator, {}ULL);", s.offset);
  return fmt::format("curandSetPseudoRandomGeneratorSeed(generator, {}ULL);{}", s.seed,
                     s.offset == 0 ? "" : offset);
}

}  // namespace

Library curand_host_library() {
  Library library{.name = "curand-host", .function = "curandGenerateUniform"};
  library.draws_once = true;
  library.takes_subsequence = false;
  library.offset_counts_samples = true;
  library.grid_from = Library::GridFrom::library;
  library.usual_questions = {"u == 1", "half(u) == 1", "bf16(u) == 1", "u < 1e-7f", "w & 1"};
  library.draw = draw_for;
  library.complete = complete;
  library.streams = streams_of;
  library.lattice = lattice_of;
  library.order = [](const Sampling& s) {
    return fmt::format(", as {} orders it", function_of(s));
  };
  library.replay = replay;
  return library;
}

}  // namespace rngcount
