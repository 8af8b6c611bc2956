// The plain evaluator: one sample at a time, with the host's math library.
#pragma once

#include <vector>

#include "graph/graph.hpp"

namespace rngcount {

class Interpreter {
 public:
  // The graph must outlive the interpreter.
  explicit Interpreter(const Graph& graph);

  // The leaves other than constants, which must be set before `run`.
  std::span<const NodeId> inputs() const { return inputs_; }
  void set(NodeId leaf, u64 bits) { bits_[leaf] = bits; }
  void run();
  Value operator[](NodeId id) const { return {graph_.type(id), bits_[id]}; }

 private:
  struct Step {
    NodeId id;
    u64 (*function)(u64, u64, u64);  // null for a lookup
  };

  const Graph& graph_;
  std::vector<Step> steps_;
  std::vector<NodeId> inputs_;
  std::vector<u64> bits_;
};

}  // namespace rngcount
