#include "lang/tree.hpp"

#include <algorithm>

#include "graph/interval.hpp"
#include "graph/moved_bits.hpp"
#include "lang/version_1.hpp"

namespace rngcount {
namespace {

// The node, if it shows the bits or the sign of a NaN that may have been only moved, rewritten to
// keep them.
std::optional<NodeId> keeping_bits(const Node& node, std::span<const NodeId> ids, Graph& graph,
                                   MovedBits& bits) {
  if (!shows_nan(node.op)) return std::nullopt;
  const NodeId shown = ids[node.operands().back()];
  if (bits.is_standard(shown) || !Intervals(graph, {&shown, 1})[shown].may_be_nan)
    return std::nullopt;
  if (node.op == Op::signbit) return bits.sign(shown);
  if (node.op != Op::copysign) return bits(shown);
  const NodeId minus = graph.constant(converted(-1, node.type));
  const NodeId plus = graph.constant(converted(1, node.type));
  return graph.apply(Op::copysign,
                     {ids[node.args[0]], graph.select(bits.sign(shown), minus, plus)});
}

}  // namespace

// A float has over twice the digits of a 16-bit one, so its rounding of + - * / does no harm.
NodeId Tree::as_written(const Term& term, Graph& graph, std::span<const NodeId> ids) const {
  const NodeId id = graph.copy(term.node, ids, tables_);
  return term.narrow && is_arithmetic(term.node.op) ? graph.apply(*term.narrow, {id}) : id;
}

TermId Tree::add(const Node& node, NarrowType narrow) {
  terms_.push_back({node, narrow, narrow && is_arithmetic(node.op)});
  folded_ids_.push_back(as_written(terms_.back(), folded_, folded_ids_));
  return static_cast<TermId>(terms_.size() - 1);
}

TermId Tree::leaf(Op op, Type type, u64 payload) { return add({op, type, 0, {}, payload}); }

TermId Tree::cast(TermId from, Type to) {
  return type(from) == to && !narrow_type(from) ? from : add({Op::cast, to, 1, {from}});
}

TermId Tree::narrowed(TermId from, Op to) {
  if (narrow_type(from) != to) {
    from = cast(from, is_real(type(from)) ? type(from) : Type::f64);
    // The pin tells a float's arithmetic, converted, from that of the 16-bit type itself.
    if (!folded_.constant_value(folded_ids_[from])) from = apply(Op::pin, {from});
    return add({to, Type::f32, 1, {from}}, to);
  }
  if (!terms_[from].rounds_unasked) return from;
  const TermId copy = add(Node(terms_[from].node), to);
  terms_[copy].rounds_unasked = false;
  return copy;
}

TermId Tree::select(TermId condition, TermId if_true, TermId if_false) {
  if (const auto value = folded_.constant_value(folded_ids_[condition])) {
    return value->bits != 0 ? if_true : if_false;
  }
  return add({Op::select, type(if_true), 3, {condition, if_true, if_false}}, narrow_type(if_true));
}

TermId Tree::lookup(std::size_t table, TermId index) {
  return add({Op::lookup, tables_[table]->type, 1, {index}, table});
}

TermId Tree::apply(Op op, const std::vector<TermId>& operands) {
  makes_real_from_bits_ |= is_bits_as_real(op);
  const OpInfo& info = info_of(op);
  Node node{op, info.result.value_or(type(operands[0])), info.arity};
  std::ranges::copy(operands, node.args.begin());
  const NarrowType narrow = narrow_type(operands[0]);
  // A product of constants may be fused too, so it must not be folded yet.
  if (op == Op::multiply && !as_version_1_ && rounds_constants(operands[0], operands[1]))
    node.args[0] = apply(Op::pin, {operands[0]});
  return add(node, narrow);
}

std::vector<TermId> Tree::import(const Graph& graph, std::span<const TermId> arguments) {
  has_imports_ = true;
  const std::size_t first_table = tables_.size();
  std::ranges::copy(graph.tables(), std::back_inserter(tables_));
  std::vector<TermId> terms;
  for (Node node : graph.nodes()) {
    for (int k = 0; k < node.arity; ++k) node.args.at(k) = terms[node.args.at(k)];
    if (node.op == Op::lookup) node.payload += first_table;
    terms.push_back(node.op == Op::draw       ? arguments[node.payload]
                    : node.op == Op::multiply ? apply(node.op, {node.args[0], node.args[1]})
                                              : add(node));
  }
  return terms;
}

bool Tree::rounds_constants(TermId a, TermId b) {
  const NodeId x = folded_ids_[a], y = folded_ids_[b];
  if (!is_real(type(a)) || !folded_.constant_value(x) || !folded_.constant_value(y)) return false;
  const NodeId product = folded_.apply(Op::negate, {folded_.apply(Op::multiply, {x, y})});
  const auto is_float = [&](NodeId id) {
    const Value value = *folded_.constant_value(id);
    return converted(converted(value, Type::f32), value.type) == value;
  };
  // A compiler may multiply two floats as floats, though the text has them as doubles.
  return narrow_type(a) || (is_float(x) && is_float(y) && !is_float(product)) ||
         folded_.constant_value(folded_.apply(Op::fma, {x, y, product}))->to_double() != 0;
}

Tree::Translation Tree::translate(std::span<const TermId> roots) const {
  std::vector<u32> uses(terms_.size());
  for (const TermId root : roots) ++uses[root];
  for (std::size_t term = terms_.size(); term-- > 0;) {
    if (uses[term] == 0) continue;
    for (const TermId arg : terms_[term].node.operands()) ++uses[arg];
  }

  Translation to;
  to.ids.resize(terms_.size());
  MovedBits bits(to.graph);
  std::vector<Node> nodes;
  for (TermId id = 0; id < terms_.size(); ++id) {
    const Term& term = terms_[id];
    nodes.push_back(term.node);
    if (uses[id] == 0) continue;
    std::optional<NodeId> built = keeping_bits(term.node, to.ids, to.graph, bits);
    to.revised = to.revised || built || term.rounds_unasked;
    if (as_version_1_ && !built && !term.narrow)
      built = fused_in_version_1(nodes, uses, to.graph, to.ids);
    to.ids[id] = built ? *built : as_written(term, to.graph, to.ids);
  }
  return to;
}

}  // namespace rngcount
