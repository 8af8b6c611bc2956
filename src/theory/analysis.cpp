#include "theory/analysis.hpp"

#include "job/bins.hpp"
#include "theory/ideal_normal.hpp"

namespace rngcount::theory {
namespace {

// Bounds serve as a theory if they are within this share of the chance, and of its complement.
constexpr double tight = 0.01;

constexpr u64 effort_for_fusing = 200'000;

// What decides a tally's keys: its value may draw more, or read the index, and change nothing.
Program keys_alone(Program program) {
  if (program.open) program.open = std::make_shared<const Program>(keys_alone(*program.open));
  program.value.reset();
  program.faults.clear();
  return pruned(std::move(program));
}

}  // namespace

Analysis::Analysis(const Program& analysed, Generator generator)
    : program(analysed),
      outcomes(outcomes_of(program.key ? keys_alone(program) : program, generator)),
      generator_(generator) {
  if (outcomes && program.key) {
    key_parts_ = partition_keys(*outcomes);
    cases_ = key_parts_.countless ? ~u64{0} : size_of(key_parts_.open);
  } else if (outcomes) {
    parts_ = partition(*outcomes);
    cases_ = census_cases(*outcomes, parts_);
    if (program.draws.size() <= 1 && size_of(parts_.undecided) < many_cases)
      words = outcomes->scanned_words(unite(parts_.holds, parts_.undecided));
  } else if (const auto chance =
                 program.key ? std::nullopt : ideal_normal_chance(program, generator)) {
    theory = {Theory::Kind::normal, 0, 1, chance->ideal, {}, chance->slack};
  }
}

void Analysis::complete(const CaseRunner& run_cases, const Limits& limits) {
  if (!outcomes || cases_ > max_cases) return bound_draws(limits);
  words.reset();
  theory = {cases_ > limits.cases ? Theory::Kind::left_out : Theory::Kind::unknown};
  if (cases_ > limits.cases) return;
  try {
    if (!program.key) {
      constexpr u64 max_ranges = Bins::max_edges / 2 - 1;
      census_ = take_census(*outcomes, parts_, max_ranges, run_cases);
      theory = {Theory::Kind::exact, census_.words, outcomes->domain.size()};
      if (census_.complete && program.draws.size() <= 1 && census_.ranges.size() <= max_ranges)
        words = outcomes->scanned_words(census_.ranges);
      if (limits.effort != 0 && program.flags.fmad)
        theory.depends_on_fusing = prove({effort_for_fusing}).doubts.fusing;
      // With several draws, a count of words would not say which draw it means.
      if (program.draws.size() > 1)
        theory = {.kind = Theory::Kind::bounded,
                  .ideal = theory.chance()->p,
                  .depends_on_fusing = theory.depends_on_fusing};
    } else if (const auto keys = key_census(*outcomes, key_parts_, run_cases)) {
      theory = {Theory::Kind::exact, 0, outcomes->domain.size()};
      for (const Group& key : *keys) {
        theory.words += key.count;
        theory.keys.push_back({key.key, key.count});
      }
    }
  } catch (const FaultError&) {
    // Then it has no probability, and evaluating it will name the first sample that faults, if any.
  }
  complete_ = true;
}

void Analysis::bound_draws(const Limits& limits) {
  words.reset();
  const Program asked = program.key ? keys_alone(program) : program;
  const Passes* const passes = program.passes();
  if (program.walks() && (program.key || passes == nullptr || !passes->in_order)) return;
  // Bounds on keys are redone for each run, whose size decides whether they are tight enough.
  if (limits.effort == 0 || reads_place(asked) ||
      (!program.key && limits.effort <= std::exchange(effort_, std::max(effort_, limits.effort))))
    return;
  if (program.key) {
    theory = bound_keys(asked, generator_, limits.effort, limits.samples).value_or(Theory{});
    return;
  }
  try {
    const bool is_known = theory.kind == Theory::Kind::normal;
    const Proof proof =
        prove_boxes(program, generator_, is_known ? effort_for_fusing : limits.effort);
    const double middle = (proof.low + proof.high) / 2, slack = (proof.high - proof.low) / 2;
    if (!is_known && slack <= tight * std::min(middle, 1 - middle))
      theory = {Theory::Kind::bounded, 0, 1, middle, {}, slack};
    theory.depends_on_fusing = proof.doubts.fusing;
  } catch (const FaultError&) {
    // The run will name the first sample that faults, if it meets any.
  }
}

Proof Analysis::prove(const ProofOptions& options) const {
  if (outcomes && theory.kind == Theory::Kind::exact)
    return prove_words(*outcomes, census_, options);
  try {
    return reads_place(program) ? Proof{} : prove_boxes(program, generator_, options.effort);
  } catch (const FaultError&) {
    return {};
  }
}

}  // namespace rngcount::theory
