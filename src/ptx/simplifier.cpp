#include "ptx/simplifier.hpp"

#include <bit>
#include <utility>

namespace rngcount::ptx {
namespace {

// Rewrites that follow a long chain of selects stop here, to spare the stack.
constexpr int deepest_rewrite = 2000;

bool is_integer(Type type) { return type != Type::boolean && !is_real(type); }
bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }
bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || (op >= Op::bit_and && op <= Op::bit_xor);
}

Type other_signedness(Type type) {
  return integer_type(width_of(type), type == Type::u32 || type == Type::u64);
}

Interval interval_of(const Node& node, Type operand_type, std::span<const Interval> operands) {
  const ScalarFunction function = node.op == Op::cast ? scalar_cast(operand_type, node.type)
                                                      : scalar_function(node.op, operand_type);
  return result_interval({node, operand_type, function}, operands.first(node.arity));
}

}  // namespace

NodeId Simplifier::noted(NodeId id) {
  while (facts_.size() < graph.nodes().size())
    facts_.push_back(facts_of(graph[static_cast<NodeId>(facts_.size())]));
  return id;
}

Simplifier::Facts Simplifier::facts_of(const Node& node) const {
  Facts facts;
  if (node.op == Op::constant) {
    facts.values.include(Value(node.type, node.payload));
    facts.low_zeros = std::countr_zero(node.payload);
    return facts;
  }
  if (node.arity == 0) return {whole(node.type)};
  if (node.op == Op::lookup) return {entries_.at(graph.tables()[node.payload].get())};
  const Facts &a = facts_[node.args[0]], &b = facts_[node.args[1]], &c = facts_[node.args[2]];
  if (node.op == Op::select) {
    facts = {b.values, std::min(b.low_zeros, c.low_zeros)};
    facts.values.include(c.values);
    return facts;
  }
  const Type operand_type = graph.type(node.args[0]);
  facts.values = interval_of(node, operand_type, std::array{a.values, b.values, c.values});
  if (is_real(operand_type)) {
    // Fused, a product is not rounded, and may lie beyond its neighbour on neither side.
    const bool may_fuse =
        node.op == Op::multiply || node.op == Op::divide || rounds_to_16_bits(node.op);
    if (is_open_ && may_fuse && facts.values.has_numbers()) {
      const Interval all = whole(node.type);
      const Rank place = rounds_to_16_bits(node.op) ? 0 : 1;
      if (place == 0) facts.values.include(a.values);
      if (facts.values.low != 0) facts.values.low = std::max(facts.values.low - place, all.low);
      if (facts.values.high != -1)
        facts.values.high = std::min(facts.values.high + place, all.high);
    }
    return facts;
  }
  switch (node.op) {
    case Op::cast: facts.low_zeros = is_integer(node.type) ? a.low_zeros : 0; break;
    case Op::add:
    case Op::subtract:
    case Op::bit_or: facts.low_zeros = std::min(a.low_zeros, b.low_zeros); break;
    case Op::bit_and: facts.low_zeros = std::max(a.low_zeros, b.low_zeros); break;
    case Op::multiply: facts.low_zeros = std::min(a.low_zeros + b.low_zeros, 64); break;
    case Op::shift_left:
      facts.low_zeros =
          static_cast<int>(std::min<Rank>(a.low_zeros + std::max<Rank>(b.values.low, 0), 64));
      break;
    default: break;
  }
  return facts;
}

NodeId Simplifier::leaf(Op op, Type type, u64 payload, std::optional<Interval> values) {
  const NodeId id = noted(graph.leaf(op, type, payload));
  if (values) facts_[id].values = *values;
  return id;
}

NodeId Simplifier::cast(NodeId from, Type to) {
  return graph.type(from) == to ? from : make({Op::cast, to, 1, {from}});
}

NodeId Simplifier::select(NodeId condition, NodeId if_true, NodeId if_false) {
  return if_true == if_false
             ? if_true
             : make({Op::select, graph.type(if_true), 3, {condition, if_true, if_false}});
}

NodeId Simplifier::lookup(const std::shared_ptr<const Table>& table, NodeId index) {
  const auto [hull, is_new] = entries_.try_emplace(table.get());
  if (is_new) hull->second = entries_of(*table, {0, table->entries.size() - 1});
  return noted(graph.lookup(table, index));
}

NodeId Simplifier::apply(Op op, NodeId a, std::optional<NodeId> b, std::optional<NodeId> c) {
  const OpInfo& info = info_of(op);
  return make(
      {op, info.result.value_or(graph.type(a)), info.arity, {a, b.value_or(0), c.value_or(0)}});
}

NodeId Simplifier::copy_of(const Routine& routine, NodeId expression,
                           const std::function<NodeId(const Node&)>& replace) {
  std::map<NodeId, NodeId> copies;
  routine.for_each_node(expression, [&](NodeId id) {
    Node node = routine.graph[id];
    for (int k = 0; k < node.arity; ++k) node.args.at(k) = copies.at(node.args.at(k));
    copies[id] = node.arity != 0 ? make(node) : replace(node);
  });
  return copies.at(expression);
}

NodeId Simplifier::as_real(NodeId bits) {
  return size_of(graph.type(bits)) == 8 ? apply(Op::long_as_double, cast(bits, Type::i64))
                                        : apply(Op::uint_as_float, cast(bits, Type::u32));
}

NodeId Simplifier::uncast(NodeId id) const {
  const Node& node = graph[id];
  const bool only_signedness = node.op == Op::cast && is_integer(node.type) &&
                               graph.type(node.args[0]) == other_signedness(node.type);
  return only_signedness ? node.args[0] : id;
}

bool Simplifier::is_below(NodeId id, u64 bits) const {
  return bits < 64 && values(id).low >= 0 && values(id).high < Rank{1} << bits;
}

NodeId Simplifier::plain(const Node& node) {
  Node numbered{node.op, node.type, node.arity};
  for (NodeId k = 0; k < node.arity; ++k) numbered.args.at(k) = k;
  const NodeId id = noted(graph.copy(numbered, node.args, {}));
  const Interval known = values(id);
  return !is_real(node.type) && known.is_point() ? constant(value_at(node.type, known.low)) : id;
}

NodeId Simplifier::make(const Node& node) {
  const auto is_constant = [&](NodeId id) { return graph[id].op == Op::constant; };
  if (std::ranges::all_of(node.operands(), is_constant)) {
    // A product of constants may fuse too, so it must not be folded yet.
    if (!is_open_ || node.op != Op::multiply || !is_real(node.type)) return plain(node);
    return apply(Op::multiply, apply(Op::pin, node.args[0]), node.args[1]);
  }
  if (const auto known = made_.find(node); known != made_.end()) return known->second;
  const std::optional<NodeId> simpler = ++depth_ < deepest_rewrite ? rewritten(node) : std::nullopt;
  --depth_;
  return made_[node] = simpler ? *simpler : plain(node);
}

std::optional<NodeId> Simplifier::rewritten(const Node& node) {
  const NodeId a = node.args[0];
  const Node first = graph[a];
  switch (node.op) {
    case Op::cast: return of_cast(a, node.type);
    case Op::select: return of_select(node);
    case Op::logical_not:
      return first.op == Op::logical_not ? std::optional(first.args[0]) : std::nullopt;
    case Op::flush: {
      const Node& size = graph[first.op == Op::negate || first.op == Op::fabs ? first.args[0] : a];
      return size.op == Op::flush || !has_denormals(node.type, values(a)) ? std::optional(a)
                                                                          : std::nullopt;
    }
    case Op::float_as_uint:
      return first.op == Op::uint_as_float ? std::optional(first.args[0]) : std::nullopt;
    case Op::double_as_long:
      return first.op == Op::long_as_double ? std::optional(first.args[0]) : std::nullopt;
    case Op::uint_as_float:
    case Op::long_as_double:
    case Op::half_as_float: return of_bits(node.op, uncast(a));
    default: return is_integer(first.type) ? of_integers(node) : std::nullopt;
  }
}

std::optional<NodeId> Simplifier::of_cast(NodeId from, Type to) {
  const Node inner = graph[from];
  if (to == Type::boolean && is_integer(inner.type)) return with(Op::not_equal, from, 0);
  if (!is_integer(inner.type)) return std::nullopt;
  const bool truncates = is_integer(to) && size_of(to) <= size_of(inner.type);
  if (inner.op == Op::cast && !is_real(graph.type(inner.args[0]))) {
    const Interval all = whole(inner.type), source = values(inner.args[0]);
    if (truncates || (all.contains(source.low) && all.contains(source.high)))
      return cast(inner.args[0], to);
  }
  if (inner.op == Op::bit_or && truncates && size_of(to) == 4 &&
      facts_[inner.args[1]].low_zeros >= 32)
    return cast(inner.args[0], to);
  return std::nullopt;
}

std::optional<NodeId> Simplifier::of_select(const Node& node) {
  const auto [condition, a, b] = node.args;
  if (graph[condition].op == Op::logical_not) return select(graph[condition].args[0], b, a);
  if (is_integer(node.type)) return in_better_type(node);
  if (node.type != Type::boolean) return std::nullopt;
  if (const auto known = graph.constant_value(a))
    return known->bits != 0 ? apply(Op::logical_or, condition, b)
                            : apply(Op::logical_and, apply(Op::logical_not, condition), b);
  if (const auto known = graph.constant_value(b))
    return known->bits != 0 ? apply(Op::logical_or, apply(Op::logical_not, condition), a)
                            : apply(Op::logical_and, condition, a);
  return std::nullopt;
}

// The real that these bits stand for.
std::optional<NodeId> Simplifier::of_bits(Op op, NodeId bits) {
  const Node node = graph[bits];
  const Op inverse = op == Op::uint_as_float   ? Op::float_as_uint
                     : op == Op::half_as_float ? Op::float_as_half
                                               : Op::double_as_long;
  if (node.op == inverse) return node.args[0];
  if (node.op == Op::select) {
    const auto arm = [&](int k) {
      return apply(op, cast(node.args[k], op == Op::long_as_double ? Type::i64 : Type::u32));
    };
    const NodeId if_true = arm(1);
    return select(node.args[0], if_true, arm(2));
  }
  if (node.op == Op::lookup && op != Op::half_as_float) {
    const Table& table = *graph.tables()[node.payload];
    std::shared_ptr<const Table>& reals = real_tables_[&table];
    if (!reals)
      reals = std::make_shared<const Table>(Table{table.name, *info_of(op).result, table.entries});
    return lookup(reals, node.args[0]);
  }
  // A bfloat16 is the high half of its float.
  const Node low = graph[uncast(node.args[0])], whole_float = graph[uncast(low.args[0])];
  const auto by_16 = [&](const Node& shift) {
    return graph.constant_value(shift.args[1]).value_or(0).bits == 16;
  };
  if (op == Op::uint_as_float && node.op == Op::shift_left && by_16(node) &&
      low.op == Op::shift_right && by_16(low) && whole_float.op == inverse &&
      (graph[whole_float.args[0]].op == Op::bf16 || graph[whole_float.args[0]].op == Op::bf16_fma))
    return whole_float.args[0];
  return std::nullopt;
}

// An operator that gives the same bits for either signedness takes the one with the narrower
// interval.
std::optional<NodeId> Simplifier::in_better_type(const Node& node) {
  const std::size_t first = node.op == Op::select ? 1 : 0;
  const auto width_in = [&](Type type) {
    std::array<Interval, 3> operands;
    Interval result;
    Rank casts = 0;
    for (std::size_t k = first; k < node.arity; ++k) {
      const NodeId source = uncast(node.args[k]);
      operands.at(k) = interval_of({Op::cast, type, 1}, graph.type(source), {&values(source), 1});
      result.include(operands.at(k));
      casts += graph.type(source) != type && graph[source].op != Op::constant ? 1 : 0;
    }
    if (node.op != Op::select)
      result = interval_of({node.op, type, node.arity, node.args}, type, operands);
    return std::pair(result.high - result.low, casts);
  };
  const Type other = other_signedness(node.type);
  if (width_in(other) >= width_in(node.type)) return std::nullopt;
  Node better = node;
  better.type = other;
  for (std::size_t k = first; k < node.arity; ++k) better.args.at(k) = cast(node.args[k], other);
  return cast(make(better), node.type);
}

// Compares each arm with the constant, where that decides one of them.
std::optional<NodeId> Simplifier::through_select(const Node& node) {
  const Node choice = graph[uncast(node.args[0])];
  const Type type = graph.type(node.args[0]);
  if (choice.op == Op::cast && graph.type(choice.args[0]) == Type::boolean) {
    const NodeId if_true = apply(node.op, constant({type, 1}), node.args[1]);
    return select(choice.args[0], if_true, apply(node.op, constant({type, 0}), node.args[1]));
  }
  if (choice.op != Op::select ||
      (!graph.constant_value(choice.args[1]) && !graph.constant_value(choice.args[2])))
    return std::nullopt;
  const NodeId if_true = apply(node.op, cast(choice.args[1], type), node.args[1]);
  return select(choice.args[0], if_true, apply(node.op, cast(choice.args[2], type), node.args[1]));
}

// Takes apart what was packed, and the reverse. The second operand of a mask or a shift is a
// constant.
std::optional<NodeId> Simplifier::of_fields(Op op, NodeId a, NodeId b) {
  const Type type = graph.type(a);
  const Node left = graph[uncast(a)], right = graph[uncast(b)];
  const auto shift_of = [&](const Node& node, Op shift) {
    return node.op == shift ? graph.constant_value(node.args[1]).value_or(0).bits : 0;
  };
  if (const u64 by = shift_of(right, Op::shift_left); op == Op::bit_or && by != 0 && by < 64) {
    const Node high = graph[uncast(right.args[0])];
    if (shift_of(high, Op::shift_right) != by) return std::nullopt;
    const NodeId all = cast(high.args[0], type);
    const NodeId low =
        by == 32 ? cast(cast(all, Type::u32), type) : with(Op::bit_and, all, (u64{1} << by) - 1);
    return uncast(low) == uncast(a) ? std::optional(all) : std::nullopt;
  }
  if (right.op != Op::constant) return std::nullopt;
  const u64 k = right.payload;
  if (op == Op::bit_and) {
    const int length = 64 - std::countl_zero(k);
    if (facts_[a].low_zeros >= length) return constant({type, 0});
    if (std::popcount(k) == length && is_below(a, length)) return a;
    if (left.op == Op::bit_or && facts_[left.args[1]].low_zeros >= length)
      return apply(op, cast(left.args[0], type), b);
  }
  if (op != Op::shift_right || k >= width_of(type)) return std::nullopt;
  if (left.op == Op::bit_or && is_below(left.args[0], k))
    return apply(op, cast(left.args[1], type), b);
  if (shift_of(left, Op::shift_left) != k || k == 0) return std::nullopt;
  const Interval all = whole(type), shifted = values(uncast(left.args[0]));
  const bool fits = shifted.low >= all.low >> k && shifted.high <= all.high >> k;
  return fits ? std::optional(cast(left.args[0], type)) : std::nullopt;
}

std::optional<NodeId> Simplifier::of_integers(const Node& node) {
  const auto [a, b, c] = node.args;
  const Op op = node.op;
  if (node.arity != 2) return std::nullopt;
  if (commutes(op) && graph.constant_value(a)) return apply(op, b, a);
  if (const std::optional<Value> k = graph.constant_value(b)) {
    if (is_comparison(op)) return through_select(node);
    const bool keeps = op == Op::add || op == Op::bit_or || op == Op::bit_xor ||
                       op == Op::shift_left || op == Op::shift_right;
    if (k->bits == 0 && keeps) return a;
    if (op == Op::subtract) return apply(Op::add, a, apply(Op::negate, b));
    if (op == Op::multiply && std::has_single_bit(k->bits))
      return with(Op::shift_left, a, std::countr_zero(k->bits));
  }
  // Constants move outwards in a sum, where they meet.
  for (const auto& [term, rest] : {std::pair(a, b), std::pair(b, a)}) {
    const Node sum = graph[uncast(term)];
    if (op != Op::add || sum.op != Op::add || !graph.constant_value(sum.args[1])) continue;
    const NodeId x = cast(sum.args[0], node.type), k = cast(sum.args[1], node.type);
    return graph.constant_value(rest) ? apply(op, x, apply(op, k, rest))
                                      : apply(op, apply(op, x, rest), k);
  }
  if (const auto field = of_fields(op, a, b)) return field;
  return commutes(op) || op == Op::subtract || op == Op::shift_left ? in_better_type(node)
                                                                    : std::nullopt;
}

}  // namespace rngcount::ptx
