// The arguments of a kernel's own `curand_init`, compiled for one grid.
#pragma once

#include "graph/graph.hpp"
#include "rng/streams.hpp"

namespace rngcount {

struct InitFormula {
  // Its inputs are Op::variable, the u64 `seed`, and Op::thread, which is `t`.
  Graph graph;
  std::array<NodeId, 3> arguments{};  // the seed, the subsequence and the offset, each a u64
  NodeId divides_by_zero = 0;
};

// It takes a stream's usual seed for `seed` and its usual subsequence for `t`, and adds its usual
// offset to the third argument. So it also serves a search that gives one thread many seeds.
class Init final : public StartRule {
 public:
  explicit Init(InitFormula compiled) : formula(std::move(compiled)) {}

  // Throws a UsageError if an argument divides by zero.
  void apply(Start* starts, u64 count) const override;

  const InitFormula formula;
};

}  // namespace rngcount
