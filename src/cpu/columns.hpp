// A graph evaluated a node at a time, for a batch of up to `max_lanes` samples.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "cpu/kernels.hpp"

namespace rngcount::cpu {

class Columns {
 public:
  // The graph must outlive this. Only the values of `roots` can be read.
  Columns(const Graph& graph, std::span<const NodeId> roots, const ColumnKernels& kernels);
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;

  // Says where the values of a leaf other than a constant are.
  void bind(NodeId leaf, const void* values) { columns_[leaf].data = values; }

  void run(std::size_t size) const {
    for (const Instruction& step : instructions_)
      step.loop(step.out, *step.a, *step.b, *step.c, size);
  }

  template <class T>
  const T* values(NodeId root) const {
    return static_cast<const T*>(columns_[root].data);
  }

 private:
  struct Instruction {
    Loop loop;
    void* out;
    const Column *a, *b, *c;
  };
  struct TableColumns {
    u64 size;
    Column entries_column, size_column;
  };
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  void add_constant(NodeId id, Value value, std::size_t count);
  void add_instruction(const Graph& graph, NodeId id, Loop loop, void* out);

  std::vector<Column> columns_;
  std::vector<Instruction> instructions_;
  std::vector<LaneWords> results_;
  std::vector<std::vector<CacheLine>> constants_;
  std::deque<TableColumns> tables_;
};

}  // namespace rngcount::cpu
