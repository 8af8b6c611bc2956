#include "library/lower.hpp"

#include <algorithm>
#include <limits>

#include "graph/bounds.hpp"
#include "job/bins.hpp"
#include "library/library.hpp"

namespace rngcount {
namespace {

// A filter pays while few enough steps pass it that most warps and vectors skip the work.
constexpr u64 max_filter_words = u64{1} << 27;
constexpr u32 max_filtered_step_words = 8;

// Whether any output of the step contributes; nothing if one always does.
std::optional<NodeId> any_output(Graph& graph, std::span<const Outputs> turns) {
  NodeId any = graph.constant(false);
  const auto also = [&](NodeId node) { any = graph.apply(Op::logical_or, {any, node}); };
  for (const Outputs& outputs : turns) {
    if (!outputs.summed.empty() || outputs.stored) return std::nullopt;
    std::ranges::for_each(outputs.counted, also);
    if (outputs.grouping) also(outputs.grouping->where);
    if (outputs.listing) also(outputs.listing->where);
    if (outputs.fault) also(*outputs.fault);
  }
  return any;
}

std::optional<Step::Filter> best_filter(Graph graph, const Step& step, Generator generator) {
  const std::optional<NodeId> any = any_output(graph, step.turns);
  if (!any || step.words > max_filtered_step_words) return std::nullopt;
  std::optional<Step::Filter> best;
  for (u32 word = 0; word < step.words; ++word) {
    const NodeId leaf = graph.leaf(Op::word, Type::u32, word);
    const Partition parts = partition(graph, *any, leaf, raw_words(generator));
    RangeSet possible = unite(parts.holds, parts.undecided);
    if (possible.empty()) possible = {{0, 0}};  // a window is never empty
    for (const Window& window : covering_windows(possible, 1, max_filter_words)) {
      if (!best || window.span < best->window.span) best = {word, window};
    }
  }
  return best;
}

KeyRange key_range(const Step& step) {
  if (!step.turns[0].grouping) return {};
  i64 first = std::numeric_limits<i64>::max();
  i64 last = std::numeric_limits<i64>::min();
  for (const Outputs& outputs : step.turns) {
    const auto [least, greatest] = integer_bounds(step.graph, outputs.grouping->key);
    first = std::min(first, least.as<i64>());
    last = std::max(last, greatest.as<i64>());
  }
  return {first, static_cast<u64>(last) - static_cast<u64>(first)};
}

// The formula as calls of cuRAND, which is all that a GPU's reference kernel can make. Draws that
// do not follow from cuRAND's results take its words.
Formula in_curand_calls(const Formula& formula, const StepPlan& plan, const Step& step) {
  const bool follows = std::ranges::all_of(
      plan.calls, [](const StepPlan::Call& call) { return call.draw.from_curand != nullptr; });
  Formula plain{{}, follows ? formula.draws : std::vector(plan.words, DrawKind::word), {}};
  const auto replace = [&](const Node& leaf) -> std::optional<NodeId> {
    if (leaf.op != Op::draw && leaf.op != Op::word) return std::nullopt;
    const NodeId call = plain.graph.leaf(Op::draw, leaf.type, leaf.payload);
    return is_real(leaf.type) ? plan.calls[leaf.payload].draw.from_curand({&plain.graph, call}).id
                              : call;
  };
  const Outputs& outputs = follows ? formula.outputs : step.turns[0];
  plain.outputs = outputs.with_roots(
      plain.graph.import(follows ? formula.graph : step.graph, outputs.roots(), replace));
  return plain;
}

}  // namespace

StepPlan::StepPlan(std::span<const DrawKind> draws, Layout drawn_by, Generator generator) {
  if (!draws.empty() && draws[0] == DrawKind::raw_of_pair) {
    words = low_half(draws.size());
    turns = 2;
    for (u32 k = 0; k < turns * words; ++k)
      calls.push_back({curand_draw(draws[0], generator), k % words, k / words});
    return;
  }
  std::optional<Call> cached;
  for (; turns == 0 || cached; ++turns) {
    for (const DrawKind kind : draws) {
      const Draw draw = draw_of(drawn_by, kind, generator);
      if (draw.results > 1 && cached) {
        calls.push_back(*std::exchange(cached, std::nullopt));
        continue;
      }
      calls.push_back({draw, words, 0});
      if (draw.results > 1) cached = {draw, words, 1};
      words += draw.words;
    }
  }
}

Evaluation lower(Formula formula, Generator generator) {
  const StepPlan plan(formula.draws, formula.drawn_by, generator);
  const std::size_t turns = plan.turns;
  Graph graph;
  std::vector<Term> words;
  std::vector<NodeId> roots;
  for (u32 k = 0; k < plan.words; ++k)
    words.push_back({&graph, graph.leaf(Op::word, Type::u32, k)});
  for (std::size_t turn = 0; turn < turns; ++turn) {
    const auto replace = [&](const Node& leaf) -> std::optional<NodeId> {
      if (leaf.op == Op::thread || leaf.op == Op::result) return std::nullopt;
      if (leaf.op != Op::draw) return graph.leaf(leaf.op, leaf.type, turn);
      const auto& [draw, first, result] = plan.calls[turn * formula.draws.size() + leaf.payload];
      std::vector<Term> inputs;
      for (u32 k = first; k < first + draw.words; k += draw.input_words())
        inputs.push_back(draw.join != nullptr ? draw.join(words[k], words[k + 1]) : words[k]);
      return draw.build(inputs, leaf.type, result).id;
    };
    std::ranges::copy(graph.import(formula.graph, formula.outputs.roots(), replace),
                      std::back_inserter(roots));
  }

  Step step;
  step.words = plan.words;
  roots = step.graph.import(graph, roots);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    step.turns.push_back(
        formula.outputs.with_roots(std::span(roots).subspan(turn * roots.size() / turns)));
  }
  step.filter = best_filter(step.graph, step, generator);
  const KeyRange keys = key_range(step);
  if (formula.drawn_by != Layout{}) formula = in_curand_calls(formula, plan, step);
  return {std::move(formula), std::move(step), keys};
}

}  // namespace rngcount
