// The values that registers may hold at the start of each block, carried forwards along the edges
// while the blocks are written in order. They decide the special cases of a math function whose
// operand comes from a draw in an earlier block.
#pragma once

#include "ptx/dataflow.hpp"
#include "ptx/simplifier.hpp"

namespace rngcount::ptx {

class RegisterRanges {
 public:
  // The routine and its live registers must outlive it.
  RegisterRanges(const Routine& routine, const std::vector<Registers>& live);

  void enter(u32 block);

  // The register as the block finds it. Its leaf is an Op::variable, which may be of a real type.
  NodeId value_in(Register k, Simplifier& nodes) const;

  // Takes an edge out of the block, which has assigned these values.
  void leave(u32 to, const std::map<Register, NodeId>& assigned, Simplifier& nodes);

 private:
  struct Range {
    Interval bits, as_real;
  };
  using Ranges = std::map<Register, Range>;  // a register that is missing may hold anything

  const Routine& routine_;
  const std::vector<Registers>& live_;
  std::vector<std::optional<Ranges>> at_start_;  // nothing where no edge has led yet
  u32 block_ = 0;
};

}  // namespace rngcount::ptx
