#include "graph/interval.hpp"

#include <limits>

namespace rngcount {
namespace {

u64 top_bit(Type type) { return u64{1} << (width_of(type) - 1); }

// x - ((x + c) & mask), where the mask clears the low bits, is those bits of x + c, less c. That is
// how logarithms take a float apart, and the intervals of the two operands cannot show it.
std::optional<Interval> offset_remainder(const Graph& graph, const Node& node) {
  if (node.op != Op::subtract || (node.type != Type::i32 && node.type != Type::u32))
    return std::nullopt;
  const Node& masked = graph[node.args[1]];
  if (masked.op != Op::bit_and) return std::nullopt;
  const Node& sum = graph[masked.args[0]];
  if (sum.op != Op::add || sum.args[0] != node.args[0]) return std::nullopt;
  const auto mask = graph.constant_value(masked.args[1]), c = graph.constant_value(sum.args[1]);
  if (!mask || !c) return std::nullopt;
  const Rank least = rank_of({node.type, low_half(0 - c->bits)});
  const Rank greatest = least + low_half(~mask->bits);
  return whole(node.type).contains(greatest) ? std::optional(Interval{least, greatest})
                                             : std::nullopt;
}

}  // namespace

Rank rank_of(Value value) {
  if (value.type == Type::i32) return value.as<i32>();
  if (value.type == Type::i64) return value.as<i64>();
  const u64 sign = top_bit(value.type);
  return is_real(value.type) && value.bits >= sign ? ~Rank{value.bits - sign} : Rank{value.bits};
}

Value value_at(Type type, Rank rank) {
  const u64 sign = top_bit(type);
  if (is_real(type) && rank < 0) return {type, sign | static_cast<u64>(~rank)};
  return {type, static_cast<u64>(rank) & (sign | (sign - 1))};
}

void Interval::include(Value value) {
  if (is_real(value.type) && std::isnan(value.to_double())) {
    may_be_nan = true;
  } else {
    const Rank rank = rank_of(value);
    include({rank, rank});
  }
}

void Interval::include(const Interval& other) {
  may_be_nan = may_be_nan || other.may_be_nan;
  if (!other.has_numbers()) return;
  const bool was_empty = !has_numbers();
  low = was_empty ? other.low : std::min(low, other.low);
  high = was_empty ? other.high : std::max(high, other.high);
}

Interval whole(Type type) {
  if (type == Type::boolean) return {0, 1};
  return with_type(type, []<class T>(T) -> Interval {
    if constexpr (ops::Traits<T>::real) {
      constexpr Rank infinity = ops::Traits<T>::infinity;
      return {~infinity, infinity, true};
    } else {
      return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    }
  });
}

Interval entries_of(const Table& table, const Interval& indices) {
  Interval entries;
  for (Rank k = indices.low; k <= indices.high; ++k)
    entries.include(Value(table.type, table.at(static_cast<u64>(k))));
  return entries;
}

bool has_denormals(Type type, const Interval& x) {
  const Rank least_normal = Rank{1} << (type == Type::f32 ? 23 : 52);
  return (x.low < least_normal && x.high > 0) || (x.low < -1 && x.high > ~least_normal);
}

Intervals::Intervals(const Graph& graph, std::span<const NodeId> roots,
                     std::optional<NodeId> varied, Tolerance tolerance)
    : graph_(graph), varied_(varied), tolerance_(tolerance), intervals_(graph.nodes().size()) {
  std::vector<bool> depends(intervals_.size());
  for (const NodeId id : graph.nodes_for(roots)) {
    const Node& node = graph[id];
    if (node.op == Op::constant) {
      intervals_[id].include(Value(node.type, node.payload));
    } else if (node.is_input()) {
      intervals_[id] = whole(node.type);
      depends[id] = id == varied;
    } else {
      const Operation operation{node, graph.type(node.args[0]), scalar_function(graph, node)};
      intervals_[id] = work_out(operation);
      depends[id] =
          std::ranges::any_of(node.operands(), [&](NodeId arg) -> bool { return depends[arg]; });
      if (varied ? depends[id] : !intervals_[id].is_point()) dependent_.emplace_back(id, operation);
    }
  }
}

void Intervals::narrow(const Interval& varied_leaf) {
  intervals_[*varied_] = varied_leaf;
  for (const auto& [id, operation] : dependent_) intervals_[id] = work_out(operation);
}

void Intervals::assume(std::span<const Assumption> assumptions) {
  is_assumed_.resize(intervals_.size());
  for (const NodeId id : assumed_) {
    is_assumed_[id] = 0;
    if (graph_[id].is_input()) intervals_[id] = whole(graph_.type(id));
  }
  assumed_.clear();
  for (const auto& [id, interval] : assumptions) {
    assumed_.push_back(id);
    is_assumed_[id] = 1;
    intervals_[id] = interval;
  }
  for (const auto& [id, operation] : dependent_) {
    if (is_assumed_[id] == 0) intervals_[id] = work_out(operation);
  }
}

Interval Intervals::work_out(const Operation& operation) {
  const Node& node = operation.node;
  const Interval operands[] = {intervals_[node.args[0]], intervals_[node.args[1]],
                               intervals_[node.args[2]]};
  if (node.op == Op::lookup) return entries_at(node.payload, operands[0]);
  if (node.op != Op::select) {
    const Interval result = result_interval(operation, {operands, node.arity}, tolerance_);
    const std::optional<Interval> remainder = offset_remainder(graph_, node);
    return remainder && remainder->high - remainder->low < result.high - result.low ? *remainder
                                                                                    : result;
  }
  Interval either;
  if (operands[0].contains(1)) either.include(operands[1]);
  if (operands[0].contains(0)) either.include(operands[2]);
  return either;
}

Interval Intervals::entries_at(u64 table_number, const Interval& index) {
  constexpr Rank longest_scan = 64;
  const Table& table = *graph_.tables()[table_number];
  if (index.high - index.low < longest_scan) return entries_of(table, index);
  const auto [entry, is_new] = whole_tables_.try_emplace(table_number);
  if (is_new) entry->second = entries_of(table, {0, table.entries.size() - 1});
  return entry->second;
}

}  // namespace rngcount
