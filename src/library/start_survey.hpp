// Checking where --init starts the threads of a run.
#pragma once

#include "library/sampling.hpp"

namespace rngcount {

// Two threads that draw some of the same words.
struct SharedDraws {
  u64 one = 0, other = 0;
};

struct StartSurvey {
  std::optional<SharedDraws> shared;
  std::optional<u64> degenerate_seed;  // that some thread has

  // If false, the starts are not in order, and only the first `max_sorted_starts` were compared.
  bool is_complete = true;
};

// A survey visits every thread that draws, so their number has a limit.
constexpr u64 max_surveyed_threads = u64{1} << 31;
constexpr u64 max_sorted_starts = u64{1} << 22;

// For samples whose steps take so many words and turns. Throws a UsageError for a start that cuRAND
// does not have, or a stream that would pass position 2^64.
StartSurvey survey_starts(const Sampling& sampling, u64 step_words, u64 step_turns);

}  // namespace rngcount
