#include "engine/init_cache.hpp"

#include "engine/read_init.hpp"
#include "library/lower.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount::engine {

InitOption InitCache::compiled(const std::string& text, Grid grid) {
  std::shared_ptr<const Init>& init = by_grid_[{grid.blocks, grid.threads}];
  if (init == nullptr) init = std::make_shared<const Init>(read_init(text, grid));
  return {text, init};
}

std::optional<SharedDraws> InitCache::shared_draws(const Sampling& sampling,
                                                   std::span<const DrawKind> draws) {
  if (!sampling.init) return std::nullopt;
  const StepPlan step(draws, sampling.layout, sampling.generator);
  const auto [known, is_new] =
      surveyed_.try_emplace({sampling.generator, sampling.seed, sampling.init->compiled.get(),
                             sampling.samples(), step.words, step.turns});
  if (!is_new) return known->second;
  const StartSurvey survey = survey_starts(sampling, step.words, step.turns);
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
