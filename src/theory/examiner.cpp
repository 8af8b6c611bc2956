#include "theory/examiner.hpp"

#include "run/interrupt.hpp"

namespace rngcount::theory {
namespace {

constexpr int most_tries = 128;

std::size_t cost_of(const Node& node) {
  if (!is_inexact(node.op)) return node.arity == 0 ? 0 : 1;
  return (node.op == Op::pow ? 40 : 4) * (node.type == Type::f64 ? 4 : 1);
}

}  // namespace

bool is_left_open(const Node& node) {
  return node.op == Op::choice || node.op == Op::unrounded || is_inexact(node.op);
}

Examiner::Examiner(const Graph& graph, NodeId root, std::vector<NodeId> inputs)
    : graph_(graph),
      root_(root),
      inputs_(std::move(inputs)),
      intervals_(graph, {&root, 1}, {}, Tolerance::documented),
      matters_(graph.nodes().size()) {
  for (const NodeId id : graph.nodes_for({&root, 1})) {
    cost_ += cost_of(graph[id]);
    if (!is_inexact(graph[id].op) || may_use_measurement_) continue;
    const Node& node = graph[id];
    const Interval operands[] = {intervals_[node.args[0]], intervals_[node.args[1]]};
    may_use_measurement_ =
        rests_on_measurement({node, graph.type(node.args[0]), nullptr}, {operands, node.arity});
  }
  Inputs ignored;
  is_open_anywhere_ =
      trace(ignored).has_value() || std::ranges::any_of(graph.nodes(), is_left_open);
}

void Examiner::work_out() {
  if (interrupted()) throw Interrupted{};
  intervals_.assume(assumed_);
  work_ += cost_;
}

Examiner::Finding Examiner::examine(std::span<const Range> box) {
  assumed_.clear();
  for (std::size_t k = 0; k < box.size(); ++k)
    assumed_.push_back({inputs_[k], {box[k].first, box[k].last}});
  work_out();
  Finding finding{intervals_[root_]};
  finding.is_open = trace(finding.inputs).has_value();
  if (finding.is_open && finding.inputs.none() && !is_real(graph_.type(root_))) {
    Interval hull;
    int tries_left = most_tries;
    if (try_each(hull, tries_left)) return {hull};
    work_out();
  }
  return finding;
}

void Examiner::add_doubts(Doubts& doubts) {
  Inputs ignored;
  trace(ignored, &doubts);
}

// Follows the nodes that have several values back from the root. It gives the earliest that is left
// open, if there is one, and an unrounded one only if there is no other.
std::optional<NodeId> Examiner::trace(Inputs& inputs, Doubts* doubts) {
  std::optional<NodeId> earliest;
  std::ranges::fill(matters_, 0);
  matters_[root_] = 1;
  for (NodeId id = root_ + 1; id-- > 0;) {
    if (matters_[id] == 0 || intervals_[id].is_point()) continue;
    const Node& node = graph_[id];
    if (node.op == Op::select && intervals_[node.args[0]].is_point()) {
      matters_[node.args[intervals_[node.args[0]].low != 0 ? 1 : 2]] = 1;
      continue;
    }
    for (const NodeId operand : node.operands()) matters_[operand] = 1;
    const bool open_nan = shows_nan(node.op) && intervals_[node.operands().back()].may_be_nan;
    if (!is_left_open(node) && !open_nan) continue;
    if (!earliest || node.op != Op::unrounded) earliest = id;
    if (doubts != nullptr && node.op == Op::choice && node.payload != choice_of_a_fault)
      doubts->fusing = true;
    if (doubts != nullptr && (is_inexact(node.op) || open_nan)) doubts->functions.insert(node.op);
  }
  for (std::size_t k = 0; k < inputs_.size(); ++k)
    inputs[k] = matters_[inputs_[k]] != 0 && !intervals_[inputs_[k]].is_point();
  return earliest;
}

// Whether every case gives one and the same value, which is then the hull.
bool Examiner::try_each(Interval& hull, int& tries_left) {
  Inputs ignored;
  const std::optional<NodeId> open = trace(ignored);
  // An unrounded value lies between floats, so it cannot be tried float by float.
  if (!open || graph_[*open].op == Op::unrounded) {
    hull.include(intervals_[root_]);
    return hull.is_point();
  }
  const Interval all = intervals_[*open];
  const Rank middle = all.low + (all.high - all.low) / 2;
  const std::array halves =
      all.may_be_nan ? std::array{Interval{all.low, all.high}, Interval{1, 0, true}}
                     : std::array{Interval{all.low, middle}, Interval{middle + 1, all.high}};
  for (const Interval& half : halves) {
    if (--tries_left < 0) return false;
    assumed_.emplace_back(*open, half);
    work_out();
    const bool agrees = try_each(hull, tries_left);
    assumed_.pop_back();
    if (!agrees) return false;
  }
  return true;
}

}  // namespace rngcount::theory
