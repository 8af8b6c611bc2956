// cuRAND: the two usual ways to seed a kernel, and the host API in its default ordering.
#include "library/library.hpp"
#include "support/error.hpp"

namespace rngcount {

std::string curand_init_line(u64 seed, u64 subsequence, u64 offset) {
  const auto literal = [](u64 number) {
    return fmt::format("{}{}", number, number > 0x7FFFFFFF ? "ULL" : "");
  };
  return fmt::format("curand_init({}, {}, {}, &state);", literal(seed), literal(subsequence),
                     literal(offset));
}

Library subsequence_library() { return {.name = "subsequence"}; }

Library seed_plus_id_library() {
  return {.name = "seed-plus-id", .seed_per_stream = true, .order = [](const Sampling& s) {
            return fmt::format(", grid {}, each thread adding its number to the seed",
                               s.grid.text());
          }};
}

SamplesBySeed samples_by_seed(const Sampling& from, u64 index, u64 step_words, u64 step_turns) {
  const Place place = from.lattice().place(index);
  const Start start = from.streams().start_without_rule(place.stream);
  const u64 turn = place.turn % step_turns;
  const u64 seeds = std::min(~from.seed, max_samples / (2 * turn + 1) - 1) + 1;
  const Grid grid{divide_up(seeds, 64), 64};
  Sampling sampling{from.generator,
                    *named<Layout>("seed-plus-id"),
                    start.seed,
                    start.subsequence,
                    start.offset + place.turn / step_turns * step_words,
                    grid,
                    turn * grid.size() + seeds};
  sampling.init = from.init;
  return {sampling, turn * grid.size(), seeds};
}

Library curand_host_library() {
  Library library{.name = "curand-host", .function = "curandGenerateUniform"};
  library.offset_counts_samples = true;
  library.grid_from = Library::GridFrom::library;
  library.edges = {"u == 1", "half(u) == 1", "bf16(u) == 1", "u < 1e-7f", "w & 1"};
  library.complete = [](Sampling& s, const SamplingOptions&) {
    if (traits_of(s.generator).curand_state == nullptr)
      throw UsageError("cuRAND has no {}; choose another --gen or --layout", name(s.generator));
    s.grid = s.generator == generator_of<Xorwow>   ? Grid{64, 64}
             : s.generator == generator_of<Philox> ? Grid{256, 256}
                                                   : Grid{320, 256};
  };
  library.lattice = [](const Sampling& s) {
    return Lattice{s.grid.size(), s.generator == generator_of<Philox> ? 4U : 1U, s.offset};
  };
  library.call = [](const Sampling&) { return std::string("curandGenerateUniform"); };
  library.order = [](const Sampling&) {
    return std::string(", as curandGenerateUniform orders it");
  };
  library.replay = [](const Sampling& s, u64, u64) {
    const std::string offset =
        fmt::format(" curandSetGeneratorOffset(generator, {}ULL);", s.offset);
    return fmt::format("curandSetPseudoRandomGeneratorSeed(generator, {}ULL);{}", s.seed,
                       s.offset == 0 ? "" : offset);
  };
  return library;
}

}  // namespace rngcount
