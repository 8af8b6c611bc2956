// The state of symbolic execution along one path through a routine, and the joining of paths.
#pragma once

#include "ptx/dataflow.hpp"
#include "ptx/simplifier.hpp"

namespace rngcount::ptx {

struct Path {
  std::vector<NodeId> guard;   // the conditions under which a sample takes it, in the order met
  std::vector<NodeId> values;  // of the registers, and then of the local arrays, 4 bytes at a time
};

// Whether all of these conditions hold.
NodeId all_of(Simplifier& nodes, std::span<const NodeId> conditions);

// One path for several that exclude each other. Registers that are not live get any of their
// values.
Path joined(Simplifier& nodes, std::vector<Path> paths, const Registers& live);

// The arrays of a routine, as nodes.
class Memory {
 public:
  Memory(const Routine& routine, Simplifier& nodes);

  // Where an object lies among a path's values. That after the last is their number.
  std::size_t first_cell(std::size_t object) const { return first_cells_[object]; }

  NodeId load(const Path& path, u32 object, NodeId offset, u32 bytes);
  void store(Path& path, u32 object, NodeId offset, u32 bytes, NodeId value);

 private:
  NodeId cell_index(NodeId offset) {
    return nodes_.with(Op::shift_right, nodes_.cast(offset, Type::i64), 2);
  }
  NodeId shift_in_cell(NodeId offset);
  void for_each_cell(u32 object, NodeId index,
                     const std::function<void(std::size_t, NodeId)>& visit);

  const Routine& routine_;
  Simplifier& nodes_;
  std::vector<std::size_t> first_cells_;
  std::map<std::pair<u32, u32>, std::shared_ptr<const Table>> tables_;  // by object and width
};

}  // namespace rngcount::ptx
