// The typed syntax tree. Unlike a Graph, it knows which floats are 16-bit ones.
#pragma once

#include <vector>

#include "graph/graph.hpp"

namespace rngcount {

using TermId = u32;

// The type of a 16-bit float is the operator that rounds to it: Op::half or Op::bf16.
using NarrowType = std::optional<Op>;

class Tree {
 public:
  Tree(std::vector<std::shared_ptr<const Table>> tables, bool as_version_1)
      : tables_(std::move(tables)), as_version_1_(as_version_1) {}

  // A 16-bit float is held in a float. A cast to float makes it an ordinary one.
  Type type(TermId term) const { return terms_[term].node.type; }
  NarrowType narrow_type(TermId term) const { return terms_[term].narrow; }

  bool is_draw(TermId term) const { return terms_[term].node.op == Op::draw; }

  TermId constant(Value value) { return leaf(Op::constant, value.type, value.bits); }
  TermId leaf(Op op, Type type, u64 payload = 0);
  TermId cast(TermId from, Type to);
  TermId narrowed(TermId from, Op to);
  TermId lookup(std::size_t table, TermId index);

  // The result has the 16-bit type of the arms, or of the operands, if they have one.
  TermId select(TermId condition, TermId if_true, TermId if_false);
  TermId apply(Op op, const std::vector<TermId>& operands);

  // Copies a graph, with the k-th argument for its Op::draw k, and gives the term of each node.
  std::vector<TermId> import(const Graph& graph, std::span<const TermId> arguments);

  // Whether only imported code, which a compiler has simplified, makes reals from bits.
  bool is_optimised() const { return has_imports_ && !makes_real_from_bits_; }

  struct Translation {
    Graph graph;
    std::vector<NodeId> ids;  // of each term that the roots need
    bool revised = false;     // see Program::revised
  };
  Translation translate(std::span<const TermId> roots) const;

 private:
  struct Term {
    Node node;  // its operands are terms
    NarrowType narrow;
    bool rounds_unasked = false;  // it rounds to 16 bits, and the text has no conversion for that
  };

  TermId add(const Node& node, NarrowType narrow = {});
  bool rounds_constants(TermId a, TermId b);
  NodeId as_written(const Term& term, Graph& graph, std::span<const NodeId> ids) const;

  std::vector<std::shared_ptr<const Table>> tables_;
  bool as_version_1_;
  bool has_imports_ = false, makes_real_from_bits_ = false;
  std::vector<Term> terms_;
  // The terms as written, which tells the values of constant ones.
  Graph folded_;
  std::vector<NodeId> folded_ids_;
};

}  // namespace rngcount
