#include "commands/count/judge.hpp"

#include "support/listed.hpp"

namespace rngcount {
namespace {

std::string identity_without_generator(RowSpec spec) {
  spec.sampling.generator = {};
  return identity_of(spec);
}

// "xorwow", or "philox under torch".
std::string stream_name(const Sampling& sampling) {
  const std::string generator(name(sampling.generator));
  return sampling.layout == Layout{} ? generator
                                     : fmt::format("{} under {}", generator, name(sampling.layout));
}

// A count differs from each of the others only as far as it does from the nearest.
stats::TwoCountTest against_nearest(stats::Count count, std::span<const stats::Count> others) {
  stats::TwoCountTest nearest = stats::two_count_test(count, others[0]);
  for (const stats::Count other : others.subspan(1)) {
    const stats::TwoCountTest test = stats::two_count_test(count, other);
    if (test.p_value > nearest.p_value) nearest = test;
  }
  return nearest;
}

}  // namespace

Judge::Judge(std::span<const Entry> rows, engine::Totals& totals) : rows_(rows), totals_(totals) {
  for (std::size_t k = 0; k < rows.size(); ++k) {
    auto& by_generator = peers_[identity_without_generator(rows[k].spec)];
    if (by_generator.try_emplace(rows[k].spec.sampling.generator, k).second) ++tests_;
  }
}

Grade Judge::grade_of(double p_value) const {
  const double allowed_for_all = p_value * static_cast<double>(tests_);
  if (allowed_for_all < flagged_level) return Grade::flagged;
  return allowed_for_all < unusual_level ? Grade::unusual : Grade::ok;
}

// A test has told nothing if it would pass a generator that never, or always, gave the event.
Judgement Judge::against_theory(std::size_t row) const {
  const Theory& theory = rows_[row].theory;
  const engine::Total total = totals_[row];
  const stats::Probability chance = theory.chance().value();
  const auto p_value = [&](u64 count) { return theory.p_value(count, total.done).value(); };
  const auto passes = [&](u64 count) { return grade_of(p_value(count)) == Grade::ok; };
  const Grade grade = grade_of(p_value(total.count));
  const bool blind = (chance.p > 0 && passes(0)) || (chance.q > 0 && passes(total.done));
  return {grade == Grade::ok && blind ? Grade::too_few : grade, p_value(total.count),
          stats::z_score(total.count, total.done, chance)};
}

std::vector<stats::Count> Judge::counts_of_others(std::size_t row) const {
  std::vector<stats::Count> counts;
  for (const auto& [generator, k] : peers_.at(identity_without_generator(rows_[row].spec))) {
    if (generator == rows_[row].spec.sampling.generator || rows_[k].shared_draws) continue;
    const engine::Total total = totals_[k];
    if (total.done != 0) counts.push_back({total.count, total.done});
  }
  return counts;
}

Judgement Judge::against_others(std::size_t row) const {
  const std::vector<stats::Count> others = counts_of_others(row);
  if (others.empty()) return {};
  const engine::Total total = totals_[row];
  const auto [p_value, z_score] = against_nearest({total.count, total.done}, others);
  const auto passes = [&](u64 count) {
    return grade_of(against_nearest({count, total.done}, others).p_value) == Grade::ok;
  };
  Grade grade = grade_of(p_value);
  if (grade == Grade::ok && (passes(0) || passes(total.done))) grade = Grade::too_few;

  // If the others differ among themselves, there is no telling which generator is at fault.
  for (std::size_t a = 0; grade > Grade::ok && a < others.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (grade_of(stats::two_count_test(others[a], others[b]).p_value) != Grade::ok)
        grade = Grade::untested;
    }
  }
  return {grade, p_value, z_score, true};
}

Judgement Judge::judge(std::size_t row) {
  const Entry& entry = rows_[row];
  Judgement found;
  if (!entry.shared_draws) found = needs_others(entry) ? against_others(row) : against_theory(row);
  ++grades_.at(static_cast<std::size_t>(found.grade));
  verdict_ = std::max(verdict_, found.grade);
  if (found.against_others) ++against_others_;
  if (found.grade == Grade::flagged)
    (found.against_others ? differing_ : contradicting_).insert(stream_name(entry.spec.sampling));
  return found;
}

std::string Judge::verdict_text() const {
  const auto in_words = [](const std::set<std::string>& streams) {
    return listed(std::vector(streams.begin(), streams.end()), "and");
  };
  const char* const none_flagged =
      against_others_ == 0 ? "no count contradicts theory" : "no count is flagged";
  switch (verdict_) {
    case Grade::untested: return "none: no row could be tested";
    case Grade::too_few: return "n is too small to tell; raise --n";
    case Grade::ok: return none_flagged;
    case Grade::unusual:
      return fmt::format("{}, but {} {} unusual; try other seeds", none_flagged,
                         quantity(rows_with(Grade::unusual), "row"),
                         rows_with(Grade::unusual) == 1 ? "is" : "are");
    case Grade::flagged: break;
  }
  std::vector<std::string> clauses;
  if (!contradicting_.empty())
    clauses.push_back("theory is contradicted by " + in_words(contradicting_));
  if (!differing_.empty())
    clauses.push_back("the other generators are contradicted by " + in_words(differing_));
  return fmt::format("{}, in {}", fmt::join(clauses, ", and "),
                     quantity(rows_with(Grade::flagged), "row"));
}

void Judge::conclude(Record& summary, bool prose) const {
  summary.add("verdict", name(verdict_))
      .add("level", unusual_level)
      .add("tests", tests_)
      .add("flagged", rows_with(Grade::flagged))
      .add("too_few", rows_with(Grade::too_few))
      .add("unusual", rows_with(Grade::unusual))
      .add("flagged_level", flagged_level);
  if (!prose) return;
  const auto limit = [&](double level) {
    return short_real(level / static_cast<double>(tests_), 2);
  };
  print_detail("verdict", verdict_text());
  print_detail("",
               fmt::format("with {}, a row is unusual below p = {} and flagged below p = {}",
                           quantity(tests_, "test"), limit(unusual_level), limit(flagged_level)));
  const auto remark = [](u64 rows, std::string_view text) {
    if (rows != 0) print_detail("", fmt::format("in {}, {}", quantity(rows, "row"), text));
  };
  remark(against_others_, "there is no theory, so p is against the nearest other generator");
  if (verdict_ != Grade::too_few) remark(rows_with(Grade::too_few), "n is too small to tell");
  remark(rows_with(Grade::untested),
         "a test needs independent samples, and --probability or other generators that agree");
}

}  // namespace rngcount
