// The typed syntax tree. Unlike a Graph it keeps equal terms apart, since how often the text uses
// a product decides whether it is fused.
#pragma once

#include <vector>

#include "expr/graph.hpp"

namespace rngcount {

using TermId = u32;

class Tree {
 public:
  explicit Tree(std::vector<std::shared_ptr<const Table>> tables) : tables_(std::move(tables)) {}

  Type type(TermId term) const { return terms_[term].node.type; }

  TermId constant(Value value) { return leaf(Op::constant, value.type, value.bits); }
  TermId leaf(Op op, Type type, u64 payload = 0);
  TermId cast(TermId from, Type to);
  TermId select(TermId condition, TermId if_true, TermId if_false);
  TermId lookup(std::size_t table, TermId index);
  TermId apply(Op op, const std::vector<TermId>& operands);
  void forbid_fusing(TermId term) { terms_[term].may_fuse = false; }

  struct Translation {
    Graph graph;
    std::vector<NodeId> ids;  // of each term that the roots need
    bool fused = false;
  };
  Translation translate(std::span<const TermId> roots, bool fuse) const;

 private:
  struct Term {
    Node node;  // its operands are terms
    bool varies = false;
    bool may_fuse = true;
  };
  struct Product {
    TermId term;
    bool negated;
  };

  TermId add(const Node& node);
  std::optional<Product> lone_product(TermId term, std::span<const u32> uses) const;
  std::optional<NodeId> fused_sum(const Term& sum, std::span<const u32> uses,
                                  Translation& to) const;

  std::vector<std::shared_ptr<const Table>> tables_;
  std::vector<Term> terms_;
  // The terms as written, which tells the values of constant ones.
  Graph folded_;
  std::vector<NodeId> folded_ids_;
};

}  // namespace rngcount
