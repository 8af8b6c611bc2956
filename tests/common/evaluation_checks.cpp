#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <map>

#include "common/curand_host.hpp"
#include "common/random_jobs.hpp"
#include "lang/compile.hpp"
#include "lang/evaluate.hpp"
#include "lang/random_expression.hpp"

namespace rngcount::test {
namespace {

// Keys for every way of keeping groups: one, a few, many, and too spread out to index.
std::pair<std::string, KeyRange> random_key(Dice& dice, const std::string& integer) {
  const u64 mask = dice.pick({0, 7, 127, 4095, 0xFFFFF});
  if (dice.one_in(3)) {
    const auto text = dice.one_in(2) ? fmt::format("(long)({}) ^ i << 40", integer)
                                     : fmt::format("((long)({}) & {}) << 33", integer, mask);
    return {text, {std::numeric_limits<i64>::min(), ~u64{0}}};
  }
  return {fmt::format("((long)({}) & {}) - 3", integer, mask), {-3, mask}};
}

// Each draw becomes arithmetic on some word of the step.
NodeId random_leaf(Dice& dice, Step& step, const Node& leaf, u64 turn) {
  Graph& graph = step.graph;
  if (leaf.op != Op::draw) return graph.leaf(leaf.op, leaf.type, leaf.op == Op::thread ? 0 : turn);
  const NodeId word =
      step.words == 0
          ? graph.cast(graph.leaf(Op::index, Type::i64, turn), Type::u32)
          : graph.leaf(Op::word, Type::u32, dice.pick({step.words - 1, dice.below(step.words)}));
  if (!is_real(leaf.type)) return word;
  return graph.apply(Op::multiply,
                     {graph.cast(word, leaf.type), graph.constant(converted(0x1p-32, leaf.type))});
}

NodeId passes_filter(Step& step) {
  Graph& graph = step.graph;
  const auto [word, window] = *step.filter;
  const NodeId distance = graph.apply(
      Op::subtract, {graph.constant(window.last), graph.leaf(Op::word, Type::u32, word)});
  return graph.apply(Op::less_equal, {distance, graph.constant(window.span)});
}

// A step holds no node that its outputs do not need.
void prune(Step& step) {
  Graph graph;
  for (Outputs& outputs : step.turns)
    outputs = outputs.with_roots(graph.import(step.graph, outputs.roots()));
  step.graph = std::move(graph);
}

Evaluation random_evaluation(Dice& dice, const Source& source, u64 words, u64 turns) {
  const Program program = compile(source);
  Evaluation evaluation;
  Step& step = evaluation.step;
  Graph& graph = step.graph;
  step.words = low_half(words);
  if (words != 0 && dice.one_in(3)) {
    step.filter = {
        low_half(dice.below(words)),
        {low_half(dice.pick({dice.any(), 1000})), low_half(u64{1} << dice.between(24, 31))}};
  }
  const u64 kinds = dice.pick({63, dice.between(1, 63), u64{1} << dice.below(6)});
  const bool with_values = dice.one_in(2), everywhere = dice.one_in(4);
  for (u64 turn = 0; turn < turns; ++turn) {
    const NodeId roots[] = {*program.where, *program.key, *program.value};
    const auto nodes = graph.import(program.graph, roots, [&](const Node& leaf) {
      return random_leaf(dice, step, leaf, turn);
    });
    NodeId present =
        everywhere ? graph.constant(true) : graph.leaf(Op::is_sample, Type::boolean, turn);
    if (step.filter) present = graph.apply(Op::logical_and, {present, passes_filter(step)});
    const NodeId where = everywhere ? present : graph.apply(Op::logical_and, {present, nodes[0]});
    const NodeId real = graph.cast(nodes[2], Type::f64);
    Outputs& outputs = step.turns.emplace_back();
    if (kinds & 1) outputs.counted = {where, present};
    if (kinds & 2)
      outputs.grouping = {where, nodes[1], with_values ? std::optional(real) : std::nullopt};
    if (kinds & 4) outputs.listing = {where, nodes[2]};
    if (kinds & 8) outputs.fault = where;
    // A filter says nothing of sums and stored values.
    if (step.filter && kinds % 16 != 0) continue;
    if (kinds & 16) outputs.summed = {real, graph.cast(nodes[1], Type::f64)};
    if (kinds & 32) outputs.stored = nodes[2];
  }
  if (step.turns[0].stored || !step.turns[0].summed.empty()) step.filter.reset();
  prune(step);
  return evaluation;
}

struct ExpectedSum {
  long double sum = 0, magnitudes = 0;

  void add(double value) { sum += value, magnitudes += std::abs(value); }

  // Whether a sum overflows on the way depends on its order.
  bool allows(const Sum& other) const {
    if (!std::isfinite(magnitudes)) return !std::isfinite(other.value());
    return magnitudes > 1e308 || std::abs(other.value() - sum) <= 1e-12L * magnitudes;
  }
};

class Expected {
 public:
  explicit Expected(const Case& test)
      : test_(test), step_(std::get<Evaluation>(test.job.question).step), values_(step_.graph) {
    const auto& [job, tile] = test;
    counts_.resize(step_.turns[0].counted.size());
    sums_.resize(step_.turns[0].summed.size());
    if (step_.turns[0].stored) stored_.resize(tile.size());
    const u64 turns = step_.turns.size(), first = tile.turn_begin / turns;
    const u64 steps = divide_up(tile.turn_end, turns) - first;
    for (u64 stream = tile.stream_begin; stream < tile.stream_end; ++stream) {
      const auto words = oracle_words(job.generator, job.streams, stream, first * step_.words,
                                      steps * step_.words);
      for (u64 turn = tile.turn_begin; turn < tile.turn_end; ++turn) {
        evaluate({stream, turn - turn % turns},
                 words.data() + (turn / turns - first) * step_.words);
        record({stream, turn}, step_.turns[turn % turns]);
      }
    }
    std::ranges::sort(hits_);
  }

  std::string judge(Tally& tally) const {
    const Outputs& outputs = step_.turns[0];
    if (tally.counts != counts_) return fmt::format("counts {} for {}", tally.counts, counts_);
    if (!std::ranges::equal(sums_, tally.sums, &ExpectedSum::allows)) return "wrong sums";
    if (!std::ranges::equal(groups_, tally.groups, same_group)) return "wrong groups";
    if (tally.first_fault != first_fault_) return "wrong fault";
    for (Hit& hit : tally.hits) hit.bits = canonical_bits(outputs.listing->value, hit.bits);
    std::ranges::sort(tally.hits);
    if (tally.hits != hits_) return "wrong hits";
    const std::size_t size = outputs.stored ? size_of(step_.graph.type(*outputs.stored)) : 0;
    if (tally.values.size() != size * stored_.size()) return "wrong number of values";
    for (std::size_t k = 0; k < stored_.size(); ++k) {
      u64 bits = 0;
      std::memcpy(&bits, &tally.values[k * size], size);
      if (canonical_bits(*outputs.stored, bits) != stored_[k]) {
        return fmt::format("value {} is {:#x} for {:#x}", k, bits, stored_[k]);
      }
    }
    return {};
  }

 private:
  using Groups = std::map<i64, std::pair<Group, ExpectedSum>>;

  static bool same_group(const Groups::value_type& expected, const Group& other) {
    const auto& [group, sum] = expected.second;
    return other.key == expected.first && other.count == group.count && other.nans == group.nans &&
           Value(other.min) == Value(group.min) && Value(other.max) == Value(group.max) &&
           sum.allows(other.sum);
  }

  u64 canonical_bits(NodeId node, u64 bits) const {
    return canonical({step_.graph.type(node), bits}).bits;
  }

  void evaluate(Place start, const u32* words) {
    for (const NodeId id : values_.inputs()) {
      const Node& leaf = step_.graph[id];
      const Place place{start.stream, start.turn + leaf.payload};
      values_.set(id, leaf.op == Op::word     ? words[leaf.payload]
                      : leaf.op == Op::thread ? place.stream
                      : leaf.op == Op::index  ? test_.job.lattice.index(place)
                                              : u64{test_.job.lattice.is_sample(place)});
    }
    values_.run();
  }

  void record(Place place, const Outputs& outputs) {
    const Tile& tile = test_.tile;
    const u64 index = test_.job.lattice.index(place);
    const auto bits = [&](NodeId node) { return canonical(values_[node]).bits; };
    for (std::size_t k = 0; k < counts_.size(); ++k) counts_[k] += bits(outputs.counted[k]);
    for (std::size_t k = 0; k < sums_.size(); ++k)
      sums_[k].add(values_[outputs.summed[k]].as<double>());
    if (outputs.grouping && bits(outputs.grouping->where) != 0) record(*outputs.grouping);
    if (outputs.listing && bits(outputs.listing->where) != 0)
      hits_.push_back({index, bits(outputs.listing->value)});
    if (outputs.fault && bits(*outputs.fault) != 0)
      first_fault_ = std::min(index, first_fault_.value_or(index));
    if (outputs.stored) {
      stored_[(place.turn - tile.turn_begin) * tile.width() + place.stream - tile.stream_begin] =
          bits(*outputs.stored);
    }
  }

  void record(const Outputs::Grouping& grouping) {
    auto& [group, sum] = groups_[values_[grouping.key].as<i64>()];
    ++group.count;
    if (!grouping.value) return;
    const double value = values_[*grouping.value].as<double>() + 0.0;
    group.nans += std::isnan(value) ? 1 : 0;
    if (!std::isnan(value)) sum.add(value);
    group.min = std::fmin(group.min, value);
    group.max = std::fmax(group.max, value);
  }

  const Case& test_;
  const Step& step_;
  Interpreter values_;
  std::vector<u64> counts_, stored_;
  std::vector<ExpectedSum> sums_;
  Groups groups_;
  std::vector<Hit> hits_;
  std::optional<u64> first_fault_;
};

}  // namespace

std::string check_evaluations(const Backends& backends, u64 seed, int cases,
                              const EvaluationOptions& options) {
  Dice dice(seed);
  RandomExpressions texts(
      seed, {.real_names = {"u", "d", "k[w % 7]"}, .library = options.library, .faults = true});
  for (int number = 0; number < cases; ++number) {
    const u64 words = dice.pick({0, 1, 1, 2, 3, 4, dice.between(5, 12), dice.between(5, 130)});
    const u64 turns = dice.between(1, 2);
    Case test = random_case(dice, dice.pick({1'000, 10'000, 40'000}), words, turns, true);
    Source source;
    source.tables = {table_of("k", {0.5, -0.0, 3, -1e9, 7.25})};
    source.where = dice.one_in(2) ? texts.predicate() : "w % 3 != 0";
    source.value = texts.value();
    const auto [key, keys] = random_key(dice, dice.one_in(2) ? texts.key() : "w");
    source.key = key;
    Evaluation evaluation = random_evaluation(dice, source, words, turns);
    evaluation.keys = keys;
    test.job.question = std::move(evaluation);
    test.job.kernel = options.kernel;
    test.job.likely_samples = options.likely_samples;
    const Expected expected(test);
    const std::string wrong =
        run_case(backends, test, dice, [&](Tally& tally) { return expected.judge(tally); });
    if (!wrong.empty()) {
      return fmt::format("evaluation {} ({} words, {} turns; where {}; key {}; value {}): {}",
                         number, words, turns, *source.where, key, *source.value, wrong);
    }
  }
  return {};
}

}  // namespace rngcount::test
