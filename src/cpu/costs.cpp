// The figures are nanoseconds on a Sapphire Rapids core at about 2.5 GHz.
#include "cpu/costs.hpp"

#include <algorithm>
#include <cmath>

#include "graph/ops.hpp"
#include "job/bins.hpp"

namespace rngcount::cpu {
namespace {

constexpr double pass = 0.04;        // one vector loop over 32-bit values
constexpr double table_count = 1.1;  // counting one word into its bin through a table
constexpr double gathering = 6;      // copying one step that passed a filter into a batch
constexpr double library_call = 9;   // one call of the math library

// How many times longer vector code takes than with AVX-512, in the order of Target.
double slowness(Target target) {
  constexpr double factors[] = {1, 1.5, 10};
  return factors[static_cast<int>(target)];
}

bool calls_library(const Node& node) {
  return node.op == Op::fmod || node.op == Op::ieee_remainder || node.op == Op::nextafter ||
         is_inexact(node.op);
}

double node_cost(const Graph& graph, const Node& node, Target target) {
  if (node.arity == 0) return node.op == Op::index ? 2 * pass * slowness(target) : 0;
  if (node.op == Op::lookup) return 0.5;
  const Type operands = graph.type(node.args[node.arity - 1]);
  const double width = static_cast<double>(std::max(size_of(node.type), size_of(operands))) / 4;
  if (calls_library(node)) return library_call * width;
  double passes = width;
  if (node.op == Op::cast && is_real(operands) && !is_real(node.type)) passes *= 2.5;
  if (node.op == Op::divide || node.op == Op::remainder || node.op == Op::sqrt) {
    const bool by_constant = !is_real(operands) && graph.constant_value(node.args[1]);
    if (!by_constant && !is_real(operands)) return width > 1 ? 5 : 1;
    passes *= by_constant ? 4 : 10 * width;
  }
  return passes * pass * slowness(target);
}

double graph_cost(const Step& step, Target target) {
  double cost = 0;
  for (const Node& node : step.graph.nodes()) cost += node_cost(step.graph, node, target);
  return cost;
}

// A guess at the number of keys in a tile. A huge range of keys usually holds only a few.
double likely_keys(const Evaluation& evaluation) {
  if (!evaluation.step.turns[0].grouping) return 0;
  return evaluation.keys.span < max_keys ? static_cast<double>(evaluation.keys.span + 1) : 1 << 14;
}

double outputs_cost(const Evaluation& evaluation, Target target) {
  const Outputs& outputs = evaluation.step.turns[0];
  double cost = static_cast<double>(outputs.roots().size()) * pass * slowness(target);
  if (outputs.stored) cost += 0.4;
  if (outputs.grouping && evaluation.keys.span != 0) {
    cost += (outputs.grouping->value ? 1.5 : 0.6) * (likely_keys(evaluation) > 10'000 ? 5 : 1);
  }
  return cost;
}

double passing_fraction(const Step& step) { return (step.filter->window.span + 1.0) * 0x1p-32; }

double scan_cost(const Job& job, const SourceCosts& source, double word, Target target) {
  const Bins bins(std::get<Scan>(job.question));
  if (const std::size_t windows = bins.windows().size(); windows != 0) {
    const auto extra_windows = static_cast<double>(windows - 1);
    return (source.rare_word + source.extra_window * extra_windows) * slowness(target);
  }
  const std::size_t edges = bins.edges().size();
  if (edges > max_thresholds(target)) return word + table_count;
  return edges == 0 ? 0 : word + static_cast<double>(edges) * pass * slowness(target);
}

double column_cost(const Evaluation& evaluation, double word, Target target) {
  const Step& step = evaluation.step;
  const auto turns = static_cast<double>(step.turns.size());
  double cost = graph_cost(step, target) + turns * outputs_cost(evaluation, target);
  if (filter_pays(step, target)) cost = pass + passing_fraction(step) * (cost + gathering);
  return (step.words * word + cost) / turns;
}

double reference_cost(const Step& step, const SourceCosts& source) {
  const double nodes = 2 * static_cast<double>(step.graph.nodes().size());
  const double cost = step.words * source.plain_word + nodes + graph_cost(step, Target::avx512);
  return cost / static_cast<double>(step.turns.size()) + (step.turns[0].grouping ? 40 : 5);
}

}  // namespace

std::size_t max_thresholds(Target target) {
  return static_cast<std::size_t>(table_count / (pass * slowness(target)));
}

bool filter_pays(const Step& step, Target target) {
  if (!step.filter || !step.turns[0].summed.empty() || step.turns[0].stored) return false;
  const double fraction = passing_fraction(step);
  return fraction * gathering < (1 - fraction) * graph_cost(step, target);
}

Costs costs_of(const Job& job, Target target) {
  const SourceCosts source = word_kernels(target)->source_costs(job);
  const auto* const evaluation = std::get_if<Evaluation>(&job.question);
  // A sample's loops may repeat any number of times; this takes them to repeat twice. A stream
  // starts with a few scalar jumps and a batch of words.
  if (job.walks())
    return {0.2 * static_cast<double>(evaluation->walk->cost), 150 + source.skip_ahead / 16, 5'000};
  if (job.kernel == Kernel::reference) {
    return {reference_cost(evaluation->step, source), source.skip_ahead, 2'000};
  }
  const double word = source.word * slowness(target);
  Costs costs{0, source.jump * slowness(target), 5'000 + 2 * source.skip_ahead};
  if (job.streams.rule != nullptr) {
    // The rule is interpreted, and a few scalar jumps follow.
    costs.stream = 30 + source.skip_ahead / 16;
  } else if (job.streams.seed_per_stream) {
    const bool jumps = job.streams.subsequence != 0 || job.streams.offset != 0;
    costs.stream = source.seeding + (jumps ? costs.stream : 0);
  }
  if (evaluation == nullptr) {
    costs.place = scan_cost(job, source, word, target);
  } else {
    if (evaluation->step.words == 0) costs = {0, 0.2, 5'000};
    costs.place = column_cost(*evaluation, word, target);
    costs.tile += 30 * likely_keys(*evaluation);
  }
  return costs;
}

double seconds_before_compiling(const Job& job, Target target) {
  constexpr double compile_seconds = 0.2, saved_share = 2.0 / 3;
  constexpr std::size_t most_nodes = 500;
  const Step& step = std::get<Evaluation>(job.question).step;
  const double passes = graph_cost(step, target) / static_cast<double>(step.turns.size());
  if (passes == 0 || step.graph.nodes().size() > most_nodes || filter_pays(step, target) ||
      std::ranges::any_of(step.graph.nodes(), calls_library))
    return HUGE_VAL;
  return compile_seconds * costs_of(job, target).place / (saved_share * passes);
}

double seconds_for_groups(std::size_t groups, unsigned threads) {
  constexpr double own = 50, under_lock = 10, longest = 4;
  return std::min(1e-9 * static_cast<double>(groups) * (20 * own + 4 * under_lock * threads),
                  longest);
}

TileHints tile_hints_for(const Job& job, Target target) {
  const Costs costs = costs_of(job, target);
  const double place = std::max(costs.place, 0.01);
  const auto places_in = [&](double time) { return static_cast<u64>(time / place) + 1; };
  const double least = std::max(100e3, 4 * costs.tile);
  TileHints hints{.first_size = places_in(std::max(1e6, least)),
                  .least_size = places_in(least),
                  .width_step = job.kernel == Kernel::reference || job.walks() ? 1 : max_lanes,
                  .height = round_up(places_in(64 * costs.stream), 4)};
  const auto* const evaluation = std::get_if<Evaluation>(&job.question);
  if (evaluation != nullptr && evaluation->step.turns[0].stored) hints.most_size = 1 << 21;
  return hints;
}

}  // namespace rngcount::cpu
