#include "theory/census.hpp"

#include <unordered_set>

#include "graph/interpreter.hpp"
#include "support/error.hpp"
#include "theory/points.hpp"

namespace rngcount {
namespace {

// Up to this many keys, bisection is quicker than trying every word.
constexpr u64 max_bisected_keys = 5000;

// The outcomes as a program of the sample's index, which is the point.
struct Cases {
  const Outcomes& outcomes;
  const Points& points;
  Program program = with_leaves(outcomes.program, [&](Graph& graph, const Node&) {
    return points.raw({&graph, graph.leaf(Op::index, Type::i64)}).id;
  });
  Term point = term(program.graph.leaf(Op::index, Type::i64));
  std::optional<Term> weight = points.weight(point);

  Term term(NodeId id) { return {&program.graph, id}; }

  // A node of the outcomes, at some point.
  Term at(NodeId node, Term where) {
    return term(program.graph.import(outcomes.program.graph, {&node, 1},
                                     [&](const Node&) { return points.raw(where).id; })[0]);
  }

  // Asks for the number of raw values at which `condition` holds; `total` reads the k-th such.
  void count(Outputs& outputs, Term condition) const {
    if (!weight) return outputs.counted.push_back(condition.id);
    outputs.summed.push_back(select(condition, *weight, 0).id);
  }
  u64 total(const Tally& tally, std::size_t k) const {
    if (tally.counts.empty() && tally.sums.empty()) return 0;
    return weight ? static_cast<u64>(tally.sums[k].value()) : tally.counts[k];
  }

  Tally run(const Outputs& outputs, const RangeSet& indices, const CaseRunner& run_cases,
            std::optional<u64> hit_limit = {}) const {
    if (indices.empty()) return {};
    try {
      return run_cases(program, outputs, indices, hit_limit);
    } catch (const FaultError& error) {
      const u64 raw = points.first_raw(error.index);
      throw FaultError(fmt::format("for word {:#x}", raw), raw, error.fault);
    }
  }
};

// The first points at which `where` differs from the point before, with its new value.
std::vector<Hit> find_changes(const Outcomes& outcomes, const Points& points, const RangeSet& open,
                              u64 limit, const CaseRunner& run_cases) {
  Cases cases{outcomes, points};
  const Term held = cases.at(*outcomes.program.where, cases.point - 1);
  const Term before = cases.point > points.first_point() && held;
  const Term now = cases.term(*cases.program.where).to(Type::u32);
  return cases.run({.listing = {{unequal(now, before).id, now.id}}}, open, run_cases, limit).hits;
}

// The points of `open` at which `where` holds. Before each piece, bounds decided it.
RangeSet holding_points(const Points& points, const RangeSet& open, const RangeSet& holds,
                        std::span<const Hit> changes) {
  RangeSet found;
  auto change = changes.begin();
  for (const Range& piece : open) {
    bool inside =
        piece.first != points.first_point() && contains(holds, points.first_raw(piece.first) - 1);
    u64 start = piece.first;
    for (; change != changes.end() && change->index <= piece.last; ++change) {
      if (inside && change->index > start) append(found, {start, change->index - 1});
      inside = change->bits != 0;
      start = change->index;
    }
    if (inside) append(found, {start, piece.last});
  }
  return found;
}

// Whether scattered raw values nearly all give different keys, as they do if there are millions.
bool keys_seldom_repeat(const Outcomes& outcomes) {
  constexpr u64 tries = u64{1} << 15;
  Interpreter interpreter(outcomes.program.graph);
  std::unordered_set<u64> keys;
  for (u64 k = 0; k < tries; ++k) {
    interpreter.set(outcomes.raw,
                    outcomes.domain.first + scattered_word(k) % outcomes.domain.size());
    interpreter.run();
    keys.insert(interpreter[*outcomes.program.key].bits);
  }
  return keys.size() > tries - tries / 100;
}

}  // namespace

u64 census_cases(const Outcomes& outcomes, const Partition& parts) {
  return parts.undecided.empty() ? 0 : size_of(Points::fewest(outcomes).covering(parts.undecided));
}

std::vector<u64> count_at(const Outcomes& outcomes, std::span<const NodeId> conditions,
                          const Points& points, const RangeSet& indices,
                          const CaseRunner& run_cases) {
  Cases cases{outcomes, points};
  Outputs outputs;
  for (const NodeId condition : conditions) cases.count(outputs, cases.at(condition, cases.point));
  const Tally tally = cases.run(outputs, indices, run_cases);
  std::vector<u64> totals;
  for (std::size_t k = 0; k < conditions.size(); ++k) totals.push_back(cases.total(tally, k));
  return totals;
}

u64 count_words(const Outcomes& outcomes, const Partition& parts, const CaseRunner& run_cases) {
  if (parts.undecided.empty()) return size_of(parts.holds);
  const Points points = Points::fewest(outcomes);
  const RangeSet open = points.covering(parts.undecided);
  const u64 decided = points.ordered() ? size_of(subtract(parts.holds, points.raws_of(open))) : 0;
  return decided +
         count_at(outcomes, std::array{*outcomes.program.where}, points, open, run_cases)[0];
}

Census take_census(const Outcomes& outcomes, const Partition& parts, u64 max_ranges,
                   const CaseRunner& run_cases) {
  if (parts.undecided.empty()) return {size_of(parts.holds), parts.holds};
  const Points points = Points::in_order(outcomes);
  const RangeSet open = points.covering(parts.undecided);
  const RangeSet decided = subtract(parts.holds, points.raws_of(open));

  // A periodic predicate that never or always holds has no change to stop the search at.
  std::optional<u64> words;
  if (!Points::fewest(outcomes).ordered()) words = count_words(outcomes, parts, run_cases);
  if (words == 0) return {};
  if (words == outcomes.domain.size()) return {*words, {outcomes.domain}};

  const u64 limit = 2 * max_ranges + 2;
  const std::vector<Hit> changes = find_changes(outcomes, points, open, limit, run_cases);
  Census census{0,
                unite(decided, points.raws_of(holding_points(points, open, parts.holds, changes))),
                changes.size() < limit};
  if (census.complete) {
    census.words = size_of(census.ranges);
    return census;
  }
  const u64 known = points.first_raw(changes.back().index);
  std::erase_if(census.ranges, [&](const Range& range) { return range.last >= known; });
  census.words = words ? *words : count_words(outcomes, parts, run_cases);
  return census;
}

KeyPartition partition_keys(const Outcomes& outcomes) {
  const Program& program = outcomes.program;
  Intervals intervals(program.graph, std::array{*program.where, *program.key}, outcomes.raw);
  const Rank span = intervals[*program.key].high - intervals[*program.key].low;
  const auto keys = static_cast<std::size_t>(std::min<Rank>(span, max_bisected_keys));
  KeyPartition parts;
  const BisectionLimits limits{2 * keys + 512, 400 * keys + 100'000};
  const RangeSet undecided = bisect({outcomes.domain}, intervals.cost(), limits, [&](Range piece) {
    intervals.narrow({piece.first, piece.last});
    const Interval &where = intervals[*program.where], &key = intervals[*program.key];
    const bool has_one_key = where.low != 0 && key.is_point();
    if (has_one_key) parts.decided[static_cast<i64>(key.low)].push_back(piece);
    return has_one_key || where.high == 0;
  });
  if (undecided.empty()) return parts;
  const Points points = Points::fewest(outcomes);
  parts.open = points.covering(undecided);
  const RangeSet tried = points.ordered() ? points.raws_of(parts.open) : RangeSet{outcomes.domain};
  for (auto& [key, words] : parts.decided) words = subtract(unite(words), tried);
  parts.countless =
      size_of(parts.open) > max_cases ||
      (span >= max_keys && size_of(parts.open) > max_keys && keys_seldom_repeat(outcomes));
  return parts;
}

std::optional<std::vector<Group>> key_census(const Outcomes& outcomes, const KeyPartition& parts,
                                             const CaseRunner& run_cases) {
  if (parts.countless) return std::nullopt;
  const Points points = Points::fewest(outcomes);
  Cases cases{outcomes, points};
  Outputs outputs{.grouping = {{*cases.program.where, *cases.program.key, {}}}};
  if (cases.weight) outputs.grouping->value = cases.weight->id;
  Tally decided;
  for (const auto& [key, words] : parts.decided) {
    if (!words.empty()) decided.groups.push_back({.key = key, .count = size_of(words), .sum = {}});
  }
  try {
    Tally tally = cases.run(outputs, parts.open, run_cases);
    for (Group& group : tally.groups)
      group.count = cases.weight ? static_cast<u64>(group.sum.value()) : group.count;
    tally.add(std::move(decided));
    return std::move(tally.groups);
  } catch (const TooManyKeys&) {
    return std::nullopt;
  }
}

std::optional<ValueCensus> value_census(const Outcomes& outcomes, const CaseRunner& run_cases) {
  const Points points = Points::fewest(outcomes);
  const Partition parts = partition(outcomes);
  const RangeSet possible = points.covering(unite(parts.holds, parts.undecided));
  if (size_of(possible) > max_cases) return std::nullopt;
  Cases cases{outcomes, points};
  const Term where = cases.term(*cases.program.where), exact = cases.term(*cases.program.value);
  const Term value = exact.to(Type::f64);
  Outputs outputs;
  cases.count(outputs, where && apply(Op::isinf, value));
  cases.count(outputs, where && apply(Op::isnan, value));
  outputs.grouping = {(where && apply(Op::isfinite, value)).id, cases.point.like(0).id, value.id};
  const Tally tally = cases.run(outputs, possible, run_cases);
  ValueCensus census{{}, {}, cases.total(tally, 0), cases.total(tally, 1)};
  if (tally.groups.empty()) return census;
  const double least = tally.groups[0].min, greatest = tally.groups[0].max;
  const Type type = exact.type();
  if (is_real(type) || std::max(-least, greatest) < 0x1p53) {
    census.least = converted(least, type);
    census.greatest = converted(greatest, type);
    return census;
  }

  // A double rounds such integers, so a second pass takes as keys the few that round to an extreme.
  const Term is_extreme = where && (equal(value, least) || equal(value, greatest));
  const Outputs near{.grouping = {{is_extreme.id, exact.to(Type::i64).id, {}}}};
  const std::vector<Group> groups = cases.run(near, possible, run_cases).groups;
  const auto [low, high] = std::ranges::minmax(groups, [&](const Group& a, const Group& b) {
    return type == Type::u64 ? static_cast<u64>(a.key) < static_cast<u64>(b.key) : a.key < b.key;
  });
  census.least = Value(type, static_cast<u64>(low.key));
  census.greatest = Value(type, static_cast<u64>(high.key));
  return census;
}

}  // namespace rngcount
