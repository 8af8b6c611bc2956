#include "expr/tree.hpp"

#include <algorithm>

#include "expr/ops.hpp"

namespace rngcount {

TermId Tree::add(const Node& node) {
  const auto varies = [&](TermId term) { return terms_[term].varies; };
  folded_ids_.push_back(folded_.copy(node, folded_ids_, tables_));
  terms_.push_back({node, node.is_input() || std::ranges::any_of(node.operands(), varies)});
  return static_cast<TermId>(terms_.size() - 1);
}

TermId Tree::leaf(Op op, Type type, u64 payload) { return add({op, type, 0, {}, payload}); }

TermId Tree::cast(TermId from, Type to) {
  return type(from) == to ? from : add({Op::cast, to, 1, {from}});
}

TermId Tree::select(TermId condition, TermId if_true, TermId if_false) {
  if (const auto value = folded_.constant_value(folded_ids_[condition])) {
    return value->bits != 0 ? if_true : if_false;
  }
  return add({Op::select, type(if_true), 3, {condition, if_true, if_false}});
}

TermId Tree::lookup(std::size_t table, TermId index) {
  return add({Op::lookup, tables_[table]->type, 1, {index}, table});
}

TermId Tree::apply(Op op, const std::vector<TermId>& operands) {
  const OpRow& row = row_of(op);
  Node node{op, row.result.value_or(type(operands[0])), row.arity};
  std::ranges::copy(operands, node.args.begin());
  return add(node);
}

// A product, perhaps negated, that nothing else uses. A constant one is rounded at compile time.
std::optional<Tree::Product> Tree::lone_product(TermId term, std::span<const u32> uses) const {
  for (bool negated = false; uses[term] == 1; negated = !negated) {
    const auto& [node, varies, may_fuse] = terms_[term];
    if (node.op == Op::multiply && varies && may_fuse) return Product{term, negated};
    if (node.op != Op::negate) break;
    term = node.args[0];
  }
  return std::nullopt;
}

std::optional<NodeId> Tree::fused_sum(const Term& sum, std::span<const u32> uses,
                                      Translation& to) const {
  const Node& node = sum.node;
  const bool subtracts = node.op == Op::subtract;
  if (!sum.may_fuse || !is_real(node.type) || (node.op != Op::add && !subtracts)) {
    return std::nullopt;
  }
  const auto left = lone_product(node.args[0], uses);
  const auto right = lone_product(node.args[1], uses);
  if (!left && !right) return std::nullopt;
  // nvcc reads -(a*b) + c*d as c*d - a*b, which makes c*d the left product.
  const bool takes_left = left && !(left->negated && !subtracts && right && !right->negated);

  const auto with_sign = [&](TermId term, bool negated) {
    return negated ? to.graph.apply(Op::negate, {to.ids[term]}) : to.ids[term];
  };
  const Product product = takes_left ? *left : Product{right->term, right->negated != subtracts};
  const auto& factors = terms_[product.term].node.args;
  return to.graph.apply(Op::fma,
                        {with_sign(factors[0], product.negated), to.ids[factors[1]],
                         with_sign(node.args[takes_left ? 1 : 0], takes_left && subtracts)});
}

Tree::Translation Tree::translate(std::span<const TermId> roots, bool fuse) const {
  std::vector<u32> uses(terms_.size());
  for (const TermId root : roots) ++uses[root];
  for (std::size_t term = terms_.size(); term-- > 0;) {
    if (uses[term] == 0) continue;
    for (const TermId arg : terms_[term].node.operands()) ++uses[arg];
  }

  Translation to;
  to.ids.resize(terms_.size());
  for (TermId term = 0; term < terms_.size(); ++term) {
    if (uses[term] == 0) continue;
    const auto fused = fuse ? fused_sum(terms_[term], uses, to) : std::nullopt;
    to.ids[term] = fused ? *fused : to.graph.copy(terms_[term].node, to.ids, tables_);
    to.fused = to.fused || fused;
  }
  return to;
}

}  // namespace rngcount
