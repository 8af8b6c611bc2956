// The work that --init needs before a run, done once for the rows that have it in common.
#pragma once

#include <map>
#include <set>

#include "library/start_survey.hpp"

namespace rngcount::engine {

// Throws a UsageError unless the text is three integer expressions of what a thread knows.
InitFormula read_init(std::string_view text, Grid grid);

class InitCache {
 public:
  // The text must be the same in every call.
  InitOption compiled(const std::string& text, Grid grid);

  // Surveys the starts of the samples of this program, if they have an --init. It warns of a
  // degenerate seed, and of a survey that is not complete.
  std::optional<SharedDraws> shared_draws(const Sampling& sampling, const Program& program);

 private:
  std::optional<SharedDraws> survey(const Sampling& sampling, u32 words, u32 turns);
  void warn_once(const std::string& text);

  // The generator, the seed, the compiled text, the samples, and the words and turns of a step.
  using SurveyKey = std::tuple<Generator, u64, const Init*, u64, u32, u32>;

  std::map<std::pair<u64, u64>, std::shared_ptr<const Init>> by_grid_;
  std::map<SurveyKey, std::optional<SharedDraws>> surveyed_;
  std::set<std::string> warnings_;
};

}  // namespace rngcount::engine
