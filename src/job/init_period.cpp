#include "job/init_period.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "graph/interval.hpp"

namespace rngcount {
namespace {

Period joint(Period a, Period b) {
  u64 multiple = 0;
  if (!a || !b || __builtin_mul_overflow(*a / std::gcd(*a, *b), *b, &multiple)) return {};
  return multiple;
}

// Whether the low k bits of the result, for any k, come from the low k bits of the operands.
bool keeps_low_bits(const Graph& graph, const Node& node) {
  using enum Op;
  constexpr std::array plain{variable, add,    subtract, multiply, negate,
                             bit_and,  bit_or, bit_xor,  bit_not,  cast};
  if (is_real(node.type) || node.type == Type::boolean) return false;
  if (node.op != shift_left && node.op != remainder) return std::ranges::count(plain, node.op) != 0;
  const std::optional<Value> right = graph.constant_value(node.args[1]);
  return right && (node.op == shift_left || ((node.type == Type::u32 || node.type == Type::u64) &&
                                             std::has_single_bit(right->bits)));
}

// Whether the node is the seed itself, as `seed + t` is in thread 0.
bool is_seed(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  const auto adds_zero = [&](NodeId left, NodeId right) {
    return graph[right].op == Op::constant && graph[right].payload == 0 && is_seed(graph, left);
  };
  return node.op == Op::variable || (node.op == Op::add && (adds_zero(node.args[0], node.args[1]) ||
                                                            adds_zero(node.args[1], node.args[0])));
}

}  // namespace

Period period_of_starts(const InitFormula& init, u64 thread) {
  Graph graph;
  const std::vector<NodeId> arguments =
      graph.import(init.graph, init.arguments, [&](const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op != Op::thread) return std::nullopt;
        return graph.constant(static_cast<i64>(thread));
      });
  const Intervals intervals(graph, arguments);
  std::vector<Period> periods(graph.nodes().size());
  std::vector<bool> follows_low_bits(periods.size());  // of the seed
  for (const NodeId id : graph.nodes_for(arguments)) {
    const Node& node = graph[id];
    Period period = node.op == Op::variable ? Period() : 1;
    bool follows = keeps_low_bits(graph, node);
    for (const NodeId operand : node.operands()) {
      period = joint(period, periods[operand]);
      follows = follows && follows_low_bits[operand];
    }
    const auto shorten = [&](u64 to) { period = std::min(period.value_or(to), to); };
    // A value within a span of 2^k is told by its low k bits.
    const Rank span = intervals[id].high - intervals[id].low;
    if (intervals[id].is_point() && !is_real(node.type)) shorten(1);
    if (follows && span < Rank{1} << 63) shorten(std::bit_ceil(static_cast<u64>(span) + 1));
    if (node.op == Op::remainder && is_seed(graph, node.args[0])) {
      if (const auto divisor = graph.constant_value(node.args[1]); divisor && divisor->bits != 0)
        shorten(divisor->bits);
    }
    periods[id] = period;
    follows_low_bits[id] = follows || (period == 1U && !is_real(node.type));
  }
  return joint(periods[arguments[0]], joint(periods[arguments[1]], periods[arguments[2]]));
}

}  // namespace rngcount
