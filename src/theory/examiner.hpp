// What one result of a program can be for a box of its inputs, over all that a compiler and CUDA's
// library may do, and what makes it uncertain where it is.
#pragma once

#include <bitset>
#include <set>

#include "graph/interval.hpp"
#include "support/range_set.hpp"

namespace rngcount::theory {

// The things left open that an answer may depend on.
struct Doubts {
  bool fusing = false;
  bool fault = false;  // whether the program faults
  std::set<Op> functions;
  bool earlier_work = false;  // what earlier passes of a loop, or earlier samples, leave behind
  bool measured = false;      // a function's error is one that CUDA does not document
};

// The Op::choice that stands for a result after a fault, which may be anything.
constexpr u64 choice_of_a_fault = ~u64{0};

class Examiner {
 public:
  static constexpr std::size_t max_inputs = 256;
  using Inputs = std::bitset<max_inputs>;

  // The graph must outlive the examiner.
  Examiner(const Graph& graph, NodeId root, std::vector<NodeId> inputs);

  struct Finding {
    Interval value;
    Inputs inputs;         // those that could narrow the value if their sides were cut
    bool is_open = false;  // the value may also depend on something left open
  };

  // A box has a side for each input. Where the inputs can narrow nothing, this tries each fusing
  // and each allowed result of the math functions, since intervals forget which values go together.
  Finding examine(std::span<const Range> box);

  // Adds what the last finding depends on.
  void add_doubts(Doubts& doubts);

  // Whether, for some inputs, something is left open; and a function's error is a measured one.
  bool is_open_anywhere() const { return is_open_anywhere_; }
  bool may_use_measurement() const { return may_use_measurement_; }

  // In operations on intervals, of which a math function counts as several.
  std::size_t cost() const { return cost_; }
  u64 work() const { return work_; }

 private:
  void work_out();
  std::optional<NodeId> trace(Inputs& inputs, Doubts* doubts = nullptr);
  bool try_each(Interval& hull, int& tries_left);

  const Graph& graph_;
  NodeId root_;
  std::vector<NodeId> inputs_;
  Intervals intervals_;
  std::vector<Intervals::Assumption> assumed_;
  std::vector<u8> matters_;
  bool is_open_anywhere_ = false, may_use_measurement_ = false;
  std::size_t cost_ = 4;
  u64 work_ = 0;
};

// Whether a compiler or a library decides the node's value, or a part of it.
bool is_left_open(const Node& node);

}  // namespace rngcount::theory
