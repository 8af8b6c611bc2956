#include "graph/graph.hpp"

#include <algorithm>
#include <stdexcept>

#include "graph/ops.hpp"

namespace rngcount {

std::optional<Value> Graph::constant_value(NodeId id) const {
  const Node& node = nodes_[id];
  if (node.op != Op::constant) return std::nullopt;
  return Value(node.type, node.payload);
}

NodeId Graph::add(const Node& node) {
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

NodeId Graph::constant(Value value) { return leaf(Op::constant, value.type, value.bits); }

NodeId Graph::leaf(Op op, Type type, u64 payload) { return add({op, type, 0, {}, payload}); }

NodeId Graph::cast(NodeId from, Type to) {
  if (type(from) == to) return from;
  if (const auto value = constant_value(from)) return constant(canonical(converted(*value, to)));
  return add({Op::cast, to, 1, {from}});
}

NodeId Graph::select(NodeId condition, NodeId if_true, NodeId if_false) {
  if (type(condition) != Type::boolean || type(if_true) != type(if_false)) {
    throw std::logic_error("a select has operands of the wrong types");
  }
  if (const auto value = constant_value(condition)) return value->bits != 0 ? if_true : if_false;
  if (if_true == if_false) return if_true;
  return add({Op::select, type(if_true), 3, {condition, if_true, if_false}});
}

NodeId Graph::lookup(const std::shared_ptr<const Table>& table, NodeId index) {
  if (type(index) != Type::i64) throw std::logic_error("a lookup's index is not an i64");
  if (const auto at = constant_value(index)) return constant({table->type, table->at(at->bits)});
  const auto number = static_cast<u64>(std::ranges::find(tables_, table) - tables_.begin());
  if (number == tables_.size()) tables_.push_back(table);
  return add({Op::lookup, table->type, 1, {index}, number});
}

NodeId Graph::apply(Op op, std::initializer_list<NodeId> operands) {
  if (!is_operator(op) || operands.size() != info_of(op).arity) {
    throw std::logic_error("an operation has the wrong number of operands");
  }
  std::array<NodeId, 3> args{};
  std::ranges::copy(operands, args.begin());
  return apply_operator(op, args);
}

NodeId Graph::apply_operator(Op op, const std::array<NodeId, 3>& args) {
  const OpInfo& info = info_of(op);
  const Type operand_type = type(args[0]);
  const Node node{op, info.result.value_or(operand_type), info.arity, args};
  bool folds =
      info.math == Math::exact && op != Op::pin && op != Op::argument && op != Op::unrounded;
  for (const NodeId arg : node.operands()) {
    if (type(arg) != operand_type || !accepts(info.operands, operand_type)) {
      throw std::logic_error(std::string(info.name) + " has operands of the wrong types");
    }
    folds = folds && nodes_[arg].op == Op::constant;
  }
  if (folds) {
    const auto bits = [&](int k) { return nodes_[args[k]].payload; };
    const Value value{node.type, scalar_function(op, operand_type)(bits(0), bits(1), bits(2))};
    return constant(is_bits_as_real(op) ? value : canonical(value));
  }
  if (rounds_to_16_bits(op) && nodes_[args[0]].op == op) return args[0];
  if (op == Op::logical_and || op == Op::logical_or) {
    for (const int side : {0, 1}) {
      if (const auto value = constant_value(args[side])) {
        const bool decides = (value->bits != 0) == (op == Op::logical_or);
        return args[decides ? side : 1 - side];
      }
    }
  }
  return add(node);
}

NodeId Graph::copy(Node node, std::span<const NodeId> ids,
                   std::span<const std::shared_ptr<const Table>> tables) {
  auto& args = node.args;
  for (int k = 0; k < node.arity; ++k) args[k] = ids[args[k]];
  switch (node.op) {
    case Op::cast: return cast(args[0], node.type);
    case Op::select: return select(args[0], args[1], args[2]);
    case Op::lookup: return lookup(tables[node.payload], args[0]);
    default: return is_operator(node.op) ? apply_operator(node.op, args) : add(node);
  }
}

std::vector<NodeId> Graph::import(const Graph& from, std::span<const NodeId> roots,
                                  const Replace& replace) {
  std::vector<NodeId> copies(from.nodes_.size());
  for (const NodeId id : from.nodes_for(roots)) {
    const Node node = from[id];
    const auto stand_in = node.is_input() && replace ? replace(node) : std::nullopt;
    copies[id] = stand_in ? *stand_in : copy(node, copies, from.tables_);
  }
  std::vector<NodeId> ids;
  for (const NodeId root : roots) ids.push_back(copies[root]);
  return ids;
}

std::vector<NodeId> Graph::nodes_for(std::span<const NodeId> roots) const {
  std::vector<bool> needed(nodes_.size());
  for (const NodeId root : roots) needed[root] = true;
  std::vector<NodeId> ids;
  for (auto id = static_cast<NodeId>(nodes_.size()); id-- > 0;) {
    if (!needed[id]) continue;
    ids.push_back(id);
    for (const NodeId arg : nodes_[id].operands()) needed[arg] = true;
  }
  return {ids.rbegin(), ids.rend()};
}

}  // namespace rngcount
