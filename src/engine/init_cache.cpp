#include "engine/init_cache.hpp"

#include "library/lower.hpp"
#include "support/text.hpp"

namespace rngcount::engine {

InitOption InitCache::compiled(const std::string& text, Grid grid) {
  std::shared_ptr<const Init>& init = by_grid_[{grid.blocks, grid.threads}];
  if (init == nullptr) init = std::make_shared<const Init>(read_init(text, grid));
  return {text, init};
}

std::optional<SharedDraws> InitCache::shared_draws(const Sampling& sampling,
                                                   const Program& program) {
  if (!sampling.init) return std::nullopt;
  if (const StepPlan step(program, sampling.generator); !program.walks())
    return survey(sampling, step.words, step.turns);
  constexpr u32 many_words = 1024;
  const std::optional<SharedDraws> surely = survey(sampling, 1, 1);
  if (!surely && survey(sampling, many_words, 1))
    warn_once(
        "--init starts some threads near each other, and the draws of a sample vary, so threads "
        "may share draws");
  return surely;
}

std::optional<SharedDraws> InitCache::survey(const Sampling& sampling, u32 words, u32 turns) {
  const auto [known, is_new] =
      surveyed_.try_emplace({sampling.generator, sampling.seed, sampling.init->compiled.get(),
                             sampling.samples(), words, turns});
  if (!is_new) return known->second;
  const StartSurvey survey = survey_starts(sampling, words, turns);
  if (survey.degenerate_seed) warn_once(degeneracy_of(*survey.degenerate_seed));
  if (!survey.is_complete) {
    warn_once(
        fmt::format("--init starts its threads out of order, so only the first {} were checked for "
                    "shared draws",
                    grouped(max_sorted_starts)));
  }
  return known->second = survey.shared;
}

void InitCache::warn_once(const std::string& text) {
  if (warnings_.insert(text).second) warn(text);
}

}  // namespace rngcount::engine
