#include "commands/count/judge.hpp"

#include <fmt/ranges.h>

#include <unordered_set>

namespace rngcount {

Judge::Judge(std::span<const Entry> entries) {
  std::unordered_set<std::string> distinct;
  for (const Entry& entry : entries) distinct.insert(identity_of(entry.spec));
  tests_ = distinct.size();
}

Judge::Finding Judge::finding(const Entry& entry, const engine::Total& total) const {
  const std::optional<stats::Probability> chance = entry.theory.chance();
  if (!chance || entry.shared_draws) return Finding::untested;
  const auto flags = [&](u64 count) {
    return *entry.theory.p_value(count, total.done) < level / static_cast<double>(tests_);
  };
  if (flags(total.count)) return Finding::flagged;
  // A test has told nothing if it would pass a generator that never, or always, gave the event.
  const bool blind = (chance->p > 0 && !flags(0)) || (chance->q > 0 && !flags(total.done));
  return blind ? Finding::too_few : Finding::ok;
}

void Judge::add_fields(Row& row, const Entry& entry, const engine::Total& total) const {
  constexpr auto words = names("untested", "too-few", "ok", "flagged");
  const std::optional<stats::Probability> chance = entry.theory.chance();
  const std::optional<double> z =
      chance && !entry.shared_draws
          ? std::optional(stats::z_score(total.count, total.done, *chance))
          : std::nullopt;
  const bool timed = total.done != 0 && total.ran.run_seconds > 0;
  row.add("z_score", z)
      .add("verdict", words.at(static_cast<std::size_t>(finding(entry, total))))
      .add("deviation", z ? Cell(deviation_bar(*z)) : Cell())
      .add("speed",
           timed ? Cell(rate_text(static_cast<double>(total.done) / total.ran.run_seconds) + "/s")
                 : Cell());
}

void Judge::record(const Entry& entry, const engine::Total& total) {
  const Finding found = finding(entry, total);
  ++found_.at(static_cast<std::size_t>(found));
  if (found == Finding::flagged) flagged_generators_.insert(name(entry.spec.sampling.generator));
}

void Judge::conclude(Row& summary, bool prose) const {
  const auto [untested, too_few, ok, flagged] = found_;
  const char* const verdict = flagged != 0   ? "flagged"
                              : ok != 0      ? "ok"
                              : too_few != 0 ? "too-few"
                                             : "untested";
  summary.add("verdict", verdict)
      .add("level", level)
      .add("tests", tests_)
      .add("flagged", flagged)
      .add("too_few", too_few);
  if (!prose) return;
  if (flagged != 0) {
    print_detail("verdict",
                 fmt::format("theory is contradicted by {}, in {}",
                             fmt::join(flagged_generators_, " and "), quantity(flagged, "row")));
  } else {
    print_detail("verdict", ok != 0        ? "no count contradicts theory"
                            : too_few != 0 ? "n is too small to tell; raise --n"
                                           : "none: there is no theory to test against");
  }
  print_detail(
      "",
      fmt::format(
          "a row is flagged below p = {}, which with {} is a false alarm in at most {}% of runs",
          short_real(level / static_cast<double>(tests_), 2), quantity(tests_, "test"),
          100 * level));
  if (too_few != 0 && flagged + ok != 0)
    print_detail("", fmt::format("in {}, n is too small to tell", quantity(too_few, "row")));
  if (untested != 0 && flagged + ok + too_few != 0)
    print_detail(
        "", fmt::format("in {}, there is no theory to test against", quantity(untested, "row")));
}

}  // namespace rngcount
