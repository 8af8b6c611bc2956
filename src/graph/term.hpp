// A node with its graph, so that a computation can be written as an expression.
#pragma once

#include "graph/ops.hpp"

namespace rngcount {

struct Term {
  Graph* graph = nullptr;
  NodeId id = 0;

  Type type() const { return graph->type(id); }
  Term to(Type other) const { return {graph, graph->cast(id, other)}; }

  // A constant of this term's type.
  Term like(Value value) const { return {graph, graph->constant(converted(value, type()))}; }
  Term like(Term term) const { return term.to(type()); }
};

// The later operands are numbers or terms, and are converted to the type of the first.
Term apply(Op op, Term first, const auto&... rest) {
  return {first.graph, first.graph->apply(op, {first.id, first.like(rest).id...})};
}

inline Term select(Term condition, Term if_true, const auto& if_false) {
  return {condition.graph,
          condition.graph->select(condition.id, if_true.id, if_true.like(if_false).id)};
}

Term equal(Term a, const auto& b) { return apply(Op::equal, a, b); }
Term unequal(Term a, const auto& b) { return apply(Op::not_equal, a, b); }
inline Term operator-(Term a) { return apply(Op::negate, a); }
inline Term operator~(Term a) { return apply(Op::bit_not, a); }
inline Term operator!(Term a) { return apply(Op::logical_not, a); }

#define RNGCOUNT_OPERATOR(symbol, op) \
  Term operator symbol(Term a, const auto& b) { return apply(Op::op, a, b); }
// clang-format off
RNGCOUNT_OPERATOR(+, add)        RNGCOUNT_OPERATOR(-, subtract)       RNGCOUNT_OPERATOR(*, multiply)
RNGCOUNT_OPERATOR(&, bit_and)    RNGCOUNT_OPERATOR(|, bit_or)         RNGCOUNT_OPERATOR(^, bit_xor)
RNGCOUNT_OPERATOR(<<, shift_left) RNGCOUNT_OPERATOR(>>, shift_right)  RNGCOUNT_OPERATOR(/, divide)
RNGCOUNT_OPERATOR(<, less)       RNGCOUNT_OPERATOR(<=, less_equal)    RNGCOUNT_OPERATOR(>, greater)
RNGCOUNT_OPERATOR(>=, greater_equal) RNGCOUNT_OPERATOR(&&, logical_and) RNGCOUNT_OPERATOR(||, logical_or)
#undef RNGCOUNT_OPERATOR

}  // namespace rngcount
// clang-format on
