// cuRAND's device API: the two usual ways to seed a kernel.
#include <fmt/format.h>

#include "library/library.hpp"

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
  Library library{.name = "seed-plus-id"};
  library.is_in_all = false;
  library.seed_per_stream = true;
  library.order = [](const Sampling& s) {
    return fmt::format(", grid {}, each thread adding its number to the seed", s.grid.text());
  };
  return library;
}

SamplesBySeed samples_by_seed(const Sampling& from, u64 index, u64 step_words, u64 step_turns) {
  const Place place = from.lattice().place(index);
  const Start start = from.streams().start_without_rule(place.stream);
  const u64 turn = place.turn % step_turns;
  const u64 seeds = std::min(~from.seed, max_samples / (2 * turn + 1) - 1) + 1;
  const Grid grid{divide_up(seeds, 64), 64};
  Sampling sampling{from.word_source(),
                    *named<Layout>("seed-plus-id"),
                    start.seed,
                    start.subsequence,
                    start.offset + place.turn / step_turns * step_words,
                    grid,
                    turn * grid.size() + seeds};
  sampling.init = from.init;
  return {sampling, turn * grid.size(), seeds};
}

}  // namespace rngcount
