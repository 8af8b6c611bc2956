#include "theory/outcomes.hpp"

#include <set>

#include "graph/interpreter.hpp"
#include "library/library.hpp"
#include "library/lower.hpp"

namespace rngcount {

std::optional<Outcomes> outcomes_of(const Program& program, Generator generator) {
  std::set<u64> draws;
  std::set<Type> types;
  for (const Node& node : (program.open ? *program.open : program).graph.nodes()) {
    if (node.op != Op::draw) continue;
    draws.insert(node.payload);
    types.insert(node.type);
  }
  if (draws.size() > 1 || reads_place(program) || program.walks()) return std::nullopt;
  const u64 read = draws.empty() ? 0 : *draws.begin();
  const DrawKind kind = draws.empty() ? DrawKind::word : program.draws[read];
  const Draw draw = draw_of(program.drawn_by, kind, generator);
  if (draw.words > draw.input_words() || kind == DrawKind::raw_of_pair) return std::nullopt;

  const bool is_curands = draw.from_curand != nullptr;
  Outcomes outcomes{.generator = generator, .domain = draw.domain};
  outcomes.uniform_only = is_curands && types == std::set{Type::f32};
  outcomes.word_only =
      kind != DrawKind::raw &&
      (is_curands ? types.empty() || types == std::set{Type::u32} : draw.join == nullptr);
  outcomes.unscanned_bits = draw.unscanned_bits;
  outcomes.words_at = [=, plan = StepPlan(program, generator),
                       calls = program.draws.size()](u64 raw) {
    std::vector<u32> words(1, traits_of(generator).first_word);
    for (const StepPlan::Call& call : std::span(plan.calls).first(calls))
      words.resize(std::max<std::size_t>(words.size(), call.first_word + call.draw.words),
                   words[0]);
    const u32 first = calls == 0 ? 0 : plan.calls[read].first_word;
    words[first] = low_half(raw);
    if (draw.split != nullptr) std::ranges::copy(draw.split(raw), &words[first]);
    return words;
  };
  const Type type = draw.input_type();
  outcomes.program =
      with_leaves(program, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op != Op::draw)
          return graph.constant({leaf.type, 0});  // what fusing found to be needless
        return draw.of({&graph, graph.leaf(Op::variable, type)}, leaf.type).id;
      });
  outcomes.program.draws.clear();
  outcomes.raw = outcomes.program.graph.leaf(Op::variable, type);
  if (!outcomes.program.where) outcomes.program.where = outcomes.program.graph.constant(true);
  return outcomes;
}

std::optional<RangeSet> Outcomes::scanned_words(const RangeSet& raws) const {
  if (single_word()) return raws;
  if (unscanned_bits == 0) return std::nullopt;
  const u64 low = (u64{1} << unscanned_bits) - 1;
  RangeSet words;
  for (const auto& [first, last] : raws) {
    if ((first & low) != 0 || (last & low) != low) return std::nullopt;
    append(words, {first >> unscanned_bits, last >> unscanned_bits});
  }
  return words;
}

Partition partition(const Outcomes& outcomes) {
  const Program& program = outcomes.program;
  Partition parts = partition(program.graph, *program.where, outcomes.raw, outcomes.domain);
  for (const Fault& fault : program.faults) {
    const Partition faulty =
        partition(program.graph, fault.condition, outcomes.raw, outcomes.domain);
    parts.undecided = unite(unite(parts.undecided, faulty.holds), faulty.undecided);
  }
  parts.holds = subtract(parts.holds, parts.undecided);
  return parts;
}

Value value_at(const Outcomes& outcomes, NodeId node, u64 raw) {
  Interpreter interpreter(outcomes.program.graph);
  interpreter.set(outcomes.raw, raw);
  interpreter.run();
  return interpreter[node];
}

}  // namespace rngcount
