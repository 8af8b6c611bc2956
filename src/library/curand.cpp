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

Sampling first_samples_by_seed(const Sampling& from) {
  const Place first = from.lattice().place(0);
  const u64 seeds = std::min(~from.seed, max_samples - 1) + 1;
  return {from.word_source(),
          *named<Layout>("seed-plus-id"),
          from.seed,
          from.streams().start_without_rule(first.stream).subsequence,
          from.streams().offset + first.turn,
          {divide_up(seeds, 64), 64},
          seeds,
          1,
          from.init};
}

}  // namespace rngcount
