// The default follows what nvcc 13 does to small kernels. A product fuses if sums are all that use
// it. Of two products in a sum, it is the one whose operands are known sooner, and in a difference
// the left one. A product of constants is rounded at compile time.
#include "graph/fusing.hpp"

#include <algorithm>
#include <set>

#include "graph/interval.hpp"

namespace rngcount {
namespace fusing {
namespace {

// The float that a double is known to hold, if there is one.
std::optional<NodeId> float_within(Graph& graph, NodeId id) {
  const Node node = graph[id];
  if (node.op == Op::cast && graph.type(node.args[0]) == Type::f32) return node.args[0];
  if (node.op == Op::negate || node.op == Op::fabs || node.op == Op::pin) {
    const std::optional<NodeId> inner = float_within(graph, node.args[0]);
    return inner ? std::optional(graph.apply(node.op, {*inner})) : std::nullopt;
  }
  const std::optional<Value> value = graph.constant_value(id);
  if (value && converted(converted(*value, Type::f32), Type::f64) == *value)
    return graph.cast(id, Type::f32);
  return std::nullopt;
}

// A double has over twice a float's digits, so rounding + - * / to it first does no harm.
NodeId narrowed(Graph& graph, NodeId id) {
  if (const auto inner = float_within(graph, id)) return *inner;
  const Node node = graph[id];
  const auto [a, b, c] = node.args;
  if (node.op == Op::negate || node.op == Op::fabs)
    return graph.apply(node.op, {narrowed(graph, a)});
  if (node.op == Op::select && (float_within(graph, b) || float_within(graph, c))) {
    const NodeId first = narrowed(graph, b);
    return graph.select(a, first, narrowed(graph, c));
  }
  if (is_arithmetic(node.op)) {
    const auto left = float_within(graph, a), right = float_within(graph, b);
    if (left && right) return graph.apply(node.op, {*left, *right});
  }
  return graph.cast(id, Type::f32);
}

}  // namespace

Program simplified(const Program& open, bool fold_constants) {
  return rewritten(
      open, [&](Graph& graph, NodeId old, std::span<const NodeId> ids) -> std::optional<NodeId> {
        const Node& node = open.graph[old];
        if (node.arity == 0 || !is_real(node.type)) return std::nullopt;
        const NodeId a = ids[node.args[0]], b = ids[node.args[1]];
        if (node.op == Op::pin && fold_constants && graph.constant_value(a)) return a;
        if (node.op == Op::cast && graph.type(a) == Type::f64) return narrowed(graph, a);
        const bool is_square = graph[a].op == Op::multiply && graph[a].args[0] == graph[a].args[1];
        if (node.op == Op::fabs && is_square) return a;
        if (node.op != Op::multiply && node.op != Op::divide) return std::nullopt;
        for (const auto& [x, unit] : {std::pair(a, b), std::pair(b, a)}) {
          const double factor = graph.constant_value(unit).value_or(0).to_double();
          if (std::abs(factor) == 1 && !graph.constant_value(x))
            return Signed{x, factor < 0}.in(graph);
          if (node.op == Op::divide) break;
        }
        return std::nullopt;
      });
}

std::optional<Arithmetic> arithmetic_at(const Graph& graph, NodeId id) {
  const Format format = rounds_to_16_bits(graph[id].op) ? Format(graph[id].op) : std::nullopt;
  const Node& node = graph[format ? graph[id].args[0] : id];
  if (!is_arithmetic(node.op) || !is_real(node.type)) return std::nullopt;
  return Arithmetic{node.op, node.args[0], node.args[1], format};
}

NodeId fused_sum(Graph& graph, Format format, Signed factor, NodeId other_factor, Signed addend) {
  const NodeId first = factor.in(graph);
  return graph.apply(!format              ? Op::fma
                     : format == Op::half ? Op::half_fma
                                          : Op::bf16_fma,
                     {first, other_factor, addend.in(graph)});
}

}  // namespace fusing

namespace {

using fusing::Arithmetic;
using fusing::Signed;

// How late the compiler knows each node: constants first, then arguments, then the draws in order.
std::vector<u64> ranks_of(const Graph& graph) {
  constexpr u64 steps_in_a_draw = 1000;
  std::vector<u64> ranks;
  u64 arguments = 0;
  for (const Node& node : graph.nodes()) {
    u64 rank = 0;
    for (const NodeId operand : node.operands()) rank = std::max(rank, ranks[operand]);
    if (node.is_input()) rank = steps_in_a_draw * (node.op == Op::draw ? node.payload + 2 : 1);
    if (node.op == Op::argument) rank = ++arguments;
    const bool is_step = rank != 0 && node.arity != 0 && node.op != Op::negate &&
                         node.op != Op::argument && node.op != Op::pin;
    ranks.push_back(rank + (is_step ? 1 : 0));
  }
  return ranks;
}

// For each node, whether sums are all that use it, perhaps after a change of sign.
std::vector<bool> feeds_only_sums(const Program& program) {
  const Graph& graph = program.graph;
  std::vector<bool> only(graph.nodes().size(), true);
  for (const NodeId root : program.roots()) only[root] = false;
  for (std::size_t id = only.size(); id-- > 0;) {
    const Node& node = graph[static_cast<NodeId>(id)];
    const bool adds =
        node.op == Op::add || (node.op == Op::subtract && node.args[0] != node.args[1]);
    for (const NodeId operand : node.operands())
      only[operand] = only[operand] && (adds || (node.op == Op::negate && only[id]));
  }
  return only;
}

// Drops the faults that cannot happen, as in `k[w % 100]`, and those that repeat an earlier one.
Program without_needless_faults(Program program) {
  if (program.faults.empty()) return program;
  const Intervals intervals(program.graph, program.roots());
  std::set<NodeId> seen;
  std::erase_if(program.faults, [&](const Fault& fault) {
    return intervals[fault.condition].high == 0 || !seen.insert(fault.condition).second;
  });
  return pruned(std::move(program));
}

}  // namespace

Program fused(const Program& open) {
  const Program program = fusing::simplified(open, true);
  const Graph& from = program.graph;
  const std::vector<u64> ranks = ranks_of(from);
  const std::vector<bool> may_fuse = feeds_only_sums(program);
  const auto product_in = [&](Signed term, fusing::Format format) -> std::optional<Signed> {
    while (from[term.id].op == Op::negate) term = {from[term.id].args[0], !term.negated};
    const std::optional<Arithmetic> product = fusing::arithmetic_at(from, term.id);
    const bool fuses = product && product->op == Op::multiply && product->format == format &&
                       may_fuse[term.id] && ranks[term.id] != 0;
    return fuses ? std::optional(term) : std::nullopt;
  };
  // A minus sign that goes into a constant factor leaves a sum, and any other makes a difference.
  const auto is_subtracted = [&](Signed term) {
    const Arithmetic product = *fusing::arithmetic_at(from, term.id);
    const auto is_negated = [&](NodeId factor) { return from[factor].op == Op::negate; };
    const bool scaled = ranks[product.left] == 0 || ranks[product.right] == 0;
    return !scaled && term.negated != (is_negated(product.left) != is_negated(product.right));
  };

  bool any = false;
  Program result = rewritten(
      program, [&](Graph& graph, NodeId id, std::span<const NodeId> ids) -> std::optional<NodeId> {
        if (from[id].op == Op::pin || from[id].op == Op::argument) return ids[from[id].args[0]];
        const std::optional<Arithmetic> sum = fusing::arithmetic_at(from, id);
        if (!open.flags.fmad || !sum || !sum->is_sum()) return std::nullopt;
        const bool subtracts = sum->op == Op::subtract;
        const auto left = product_in({sum->left}, sum->format),
                   right = product_in({sum->right, subtracts}, sum->format);
        if (!left && !right) return std::nullopt;
        bool takes_left = !right;
        if (left && right) {
          takes_left =
              is_subtracted(*right) ||
              (!is_subtracted(*left) && (subtracts || ranks[left->id] <= ranks[right->id]));
        }
        const Signed term = takes_left ? *left : *right;
        const Arithmetic product = *fusing::arithmetic_at(from, term.id);
        any = true;
        return fusing::fused_sum(
            graph, sum->format, {ids[product.left], term.negated}, ids[product.right],
            takes_left ? Signed{ids[sum->right], subtracts} : Signed{ids[sum->left]});
      });
  result = without_needless_faults(std::move(result));
  result.fused = any;
  result.open = std::make_shared<const Program>(open);
  return result;
}

}  // namespace rngcount
