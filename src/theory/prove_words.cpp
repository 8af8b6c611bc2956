// Intervals decide most words for every fusing and library at once. Of the rest, some have the same
// answer for all of those, which a back end then counts. For the others, it tries each fusing.
#include "graph/fusing.hpp"
#include "theory/points.hpp"
#include "theory/proof.hpp"

namespace rngcount::theory {
namespace {

constexpr std::size_t most_choices = 6;
constexpr u64 most_tried_cases = u64{1} << 34;

// Where a back end can try every fusing, bisection need not go on for long.
constexpr u64 brief_effort = 2'000'000;

// The outcomes with every choice open. A fault that a choice may bring about leaves the answer
// open.
Outcomes opened(const Outcomes& outcomes, Doubts& doubts) {
  Outcomes open = outcomes;
  Program program = *outcomes.program.open;
  program.key = program.value = std::nullopt;
  if (!program.where) program.where = program.graph.constant(true);
  open.program = with_choices(program);
  Graph& graph = open.program.graph;
  for (const Fault& fault : std::exchange(open.program.faults, {})) {
    Graph own;
    own.import(graph, {&fault.condition, 1});
    if (std::ranges::none_of(own.nodes(), is_left_open)) continue;
    doubts.fault = true;
    open.program.where =
        graph.select(fault.condition, graph.leaf(Op::choice, Type::boolean, choice_of_a_fault),
                     *open.program.where);
  }
  open.program = pruned(std::move(open.program));
  open.raw = open.program.graph.leaf(Op::variable, outcomes.program.graph.type(outcomes.raw));
  return open;
}

std::vector<u64> choices_in(const Graph& graph) {
  std::vector<u64> choices;
  for (const Node& node : graph.nodes()) {
    if (node.op == Op::choice) choices.push_back(node.payload);
  }
  return choices;
}

bool has_unrounded(const Graph& graph) {
  return std::ranges::count(graph.nodes(), Op::unrounded, &Node::op) != 0;
}

// How many raw values at these points hit under every fusing, and under any.
Range count_each_fusing(const Outcomes& open, std::span<const u64> choices, const Points& points,
                        const RangeSet& indices, const CaseRunner& run_cases) {
  Outcomes all = open;
  Graph& graph = all.program.graph = {};
  all.raw = graph.leaf(Op::variable, open.program.graph.type(open.raw));
  NodeId always = graph.constant(true), ever = graph.constant(false);
  for (u64 taken = 0; taken < u64{1} << choices.size(); ++taken) {
    const NodeId where =
        graph.import(open.program.graph, std::array{*open.program.where}, [&](const Node& leaf) {
          if (leaf.op != Op::choice) return all.raw;
          return graph.constant(
              (taken >> (std::ranges::find(choices, leaf.payload) - choices.begin()) & 1) != 0);
        })[0];
    always = graph.apply(Op::logical_and, {always, where});
    ever = graph.apply(Op::logical_or, {ever, where});
  }
  all.program.where = ever;
  const std::vector<u64> counts =
      count_at(all, std::array{always, ever}, points, indices, run_cases);
  return {counts[0], counts[1]};
}

Range bounds_of(const Outcomes& outcomes, const Outcomes& open, const ProofOptions& options,
                Proof& proof, RangeSet& sure) {
  const Graph& graph = open.program.graph;
  const std::vector<u64> choices = choices_in(graph);
  const bool exact = math_of(graph, open.program.roots()) == Math::exact;
  // A back end cannot compute a value that is unrounded.
  const bool can_try = options.run_cases && choices.size() <= most_choices &&
                       !has_unrounded(graph) && (exact || options.trusts_library);

  const Points points = Points::fewest(open);
  const Partition parts = partition(graph, *open.program.where, open.raw, points.representatives(),
                                    Tolerance::documented);
  Examiner examiner(graph, *open.program.where, {open.raw});
  RangeSet firm, uncertain;  // the same for every fusing and library; and not the same
  sure = parts.holds;
  const u64 effort = can_try ? std::min(options.effort, brief_effort) : options.effort;
  const RangeSet left =
      bisect(parts.undecided, examiner.cost(), {~std::size_t{0}, effort}, [&](Range piece) {
        if (examiner.work() > 2 * effort) return false;
        const auto [value, inputs, is_open] = examiner.examine({&piece, 1});
        if (is_open && inputs.any()) return false;
        if (is_open) examiner.add_doubts(proof.doubts);
        if (value.high != 0) (value.low != 0 ? sure : is_open ? uncertain : firm).push_back(piece);
        return true;
      });
  sure = unite(sure);
  if (!left.empty()) {
    examiner.examine(std::array{std::ranges::max(left, {}, &Range::size)});
    examiner.add_doubts(proof.doubts);
  }

  // A back end tries whole points, so one that holds any doubtful word is doubtful.
  const bool tries_doubtful =
      can_try && size_of(points.points_of(left)) <= most_tried_cases >> choices.size();
  const RangeSet doubtful = unite(uncertain, left), undecided = unite(firm, doubtful);
  RangeSet tried =
      points.points_of(tries_doubtful ? unite(firm, exact ? left : doubtful) : unite(firm));
  if (!tries_doubtful) tried = subtract(tried, points.points_of(doubtful));
  if (!options.run_cases || size_of(tried) > max_cases) tried.clear();
  Range hits{0, 0};
  if (!tried.empty() && tries_doubtful) {
    hits = count_each_fusing(open, choices, points, tried, options.run_cases);
  } else if (!tried.empty()) {
    // Firm words have the same answer under every fusing, the default included.
    hits.first = hits.last = count_at(outcomes, std::array{*outcomes.program.where}, points, tried,
                                      options.run_cases)[0];
  }
  const RangeSet covered = points.raws_of(tried);
  proof.trusts_library = tries_doubtful && !exact && !doubtful.empty();
  if (proof.trusts_library) proof.doubts.functions.clear();
  proof.is_finished = subtract(left, covered).empty() && (options.run_cases || firm.empty());
  const u64 decided = points.words_in(subtract(sure, covered));
  return {decided + hits.first,
          decided + hits.last + points.words_in(subtract(undecided, covered))};
}

// A raw value that hits under the default fusing, whatever the library.
std::optional<u64> witness_of(const Outcomes& outcomes, const Census& census, const RangeSet& sure,
                              bool trusts_census) {
  if (!sure.empty()) return sure[0].first;
  Examiner examiner(outcomes.program.graph, *outcomes.program.where, {outcomes.raw});
  for (const Range& range : census.ranges) {
    for (const u64 raw : {range.first, range.first + range.size() / 2, range.last}) {
      if (trusts_census || examiner.examine(std::array{Range{raw, raw}}).value.low != 0) return raw;
    }
  }
  return std::nullopt;
}

}  // namespace

Proof prove_words(const Outcomes& outcomes, const Census& census, const ProofOptions& options) {
  Proof proof;
  const Outcomes open = opened(outcomes, proof.doubts);
  RangeSet sure;
  Examiner examiner(open.program.graph, *open.program.where, {open.raw});
  // Hits that only a trusted library could change are as counted. For none, a proof is still tried.
  const Graph& graph = open.program.graph;
  proof.trusts_library = options.trusts_library && census.words != 0 &&
                         examiner.is_open_anywhere() && choices_in(graph).empty() &&
                         !has_unrounded(graph);
  const bool is_open = examiner.is_open_anywhere() && !proof.trusts_library;
  const Range words =
      is_open ? bounds_of(outcomes, open, options, proof, sure) : Range{census.words, census.words};
  proof.words = words;
  proof.low = static_cast<double>(words.first) / static_cast<double>(outcomes.domain.size());
  proof.high = static_cast<double>(words.last) / static_cast<double>(outcomes.domain.size());
  if (words.first == words.last) proof.doubts = {};
  proof.doubts.measured = !proof.trusts_library && examiner.may_use_measurement();

  const bool exact =
      math_of(outcomes.program.graph, std::array{*outcomes.program.where}) == Math::exact;
  const std::optional<u64> raw = witness_of(
      outcomes, census, sure, exact || proof.trusts_library || words.first == words.last);
  if (raw && words.last != 0) proof.witness = outcomes.words_at(*raw);
  proof.verdict = words.last == 0           ? Verdict::never
                  : raw || words.first != 0 ? Verdict::possible
                  : proof.is_finished       ? Verdict::depends
                                            : Verdict::unknown;
  return proof;
}

}  // namespace rngcount::theory
