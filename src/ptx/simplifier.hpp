// Builds the graph of unrolled code. Registers hold bits, so instructions keep converting between
// bits and numbers, and addresses are sums that hide their index. This undoes both, and it drops
// whatever the intervals of the operands decide, such as the slow path of a sine.
#pragma once

#include "graph/interval.hpp"
#include "ptx/routine.hpp"

namespace rngcount::ptx {

class Simplifier {
 public:
  // If `fusing_is_open`, it decides only what holds however the products fuse.
  explicit Simplifier(bool fusing_is_open) : is_open_(fusing_is_open) {}

  NodeId constant(Value value) { return noted(graph.constant(value)); }
  NodeId leaf(Op op, Type type, u64 payload, std::optional<Interval> values = {});
  NodeId cast(NodeId from, Type to);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false);
  NodeId lookup(const std::shared_ptr<const Table>& table, NodeId index);
  NodeId apply(Op op, NodeId a, std::optional<NodeId> b = {}, std::optional<NodeId> c = {});

  // The second operand is a number of the first one's type.
  NodeId with(Op op, NodeId a, u64 b) {
    return apply(op, a, constant(converted(b, graph.type(a))));
  }

  // Makes a node with operands, which are already in this graph.
  NodeId make(const Node& node);

  // An expression of a routine, in which each leaf is what `replace` makes of it.
  NodeId copy_of(const Routine& routine, NodeId expression,
                 const std::function<NodeId(const Node&)>& replace);

  // The float or double that has these bits.
  NodeId as_real(NodeId bits);

  const Interval& values(NodeId id) const { return facts_[id].values; }

  // The integer without the casts that only change its signedness.
  NodeId uncast(NodeId id) const;

  Graph graph;

 private:
  struct Facts {
    Interval values;
    int low_zeros = 0;  // bits that are surely clear
  };

  NodeId noted(NodeId id);
  Facts facts_of(const Node& node) const;
  NodeId plain(const Node& node);
  std::optional<NodeId> rewritten(const Node& node);
  std::optional<NodeId> of_cast(NodeId from, Type to);
  std::optional<NodeId> of_select(const Node& node);
  std::optional<NodeId> of_bits(Op op, NodeId bits);
  std::optional<NodeId> of_integers(const Node& node);
  std::optional<NodeId> of_fields(Op op, NodeId a, NodeId b);
  std::optional<NodeId> in_better_type(const Node& node);
  std::optional<NodeId> through_select(const Node& node);
  bool is_below(NodeId id, u64 bits) const;

  bool is_open_;
  std::vector<Facts> facts_;
  std::map<Node, NodeId> made_;
  std::map<const Table*, std::shared_ptr<const Table>> real_tables_;
  std::map<const Table*, Interval> entries_;
  int depth_ = 0;
};

}  // namespace rngcount::ptx
