// Philox is a permutation of its counters, so chosen words can be traced back to their position.
#pragma once

#include <optional>
#include <span>

#include "rng/generator.hpp"
#include "rng/lattice.hpp"

namespace rngcount {

constexpr Generator invertible_generator = generator_of<Philox>;
constexpr std::string_view invertible_title = "Philox";

// Finds a subsequence and an offset, as a Place, from which these words come next. For up to three
// words there always is one. Four words fix the block, which three times in four lies out of reach,
// past offset 2^64.
std::optional<Place> find_words(u64 seed, std::span<const u32> words);

}  // namespace rngcount
