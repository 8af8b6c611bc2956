// A Step as one loop that the host's compiler has made. Columns store and load every node's values;
// this keeps them in registers. It applies the same scalar functions, and adds in the order of
// ColumnKernels::accumulate, so a batch gives the same bits either way.
#pragma once

#include <mutex>

#include "cpu/backend.hpp"
#include "cpu/columns.hpp"

namespace rngcount::cpu {

// What is left to add of a summed node: `sum_parts` parts, and the values that fill no whole row.
struct alignas(64) FoldedSum {
  double terms[2 * sum_parts];

  static std::size_t count(std::size_t batch_size) { return sum_parts + batch_size % sum_parts; }
};

class CompiledStep {
 public:
  // It throws a Failure if there is no compiler that works. The step must outlive this.
  explicit CompiledStep(const Step& step);

  // Adds `rise` to the indices, and then does what `columns.run` does. But summed nodes go to the
  // result, turn after turn, and not to their columns.
  const FoldedSum* run(const Columns& columns, std::size_t size, u64 rise);

 private:
  using Entry = void (*)(const void* const* columns, const u64* const* tables, FoldedSum* sums,
                         u64 size, u64 rise);

  std::vector<NodeId> used_;  // the nodes whose columns it reads or writes
  std::vector<const void*> columns_;
  std::vector<const u64*> tables_;
  std::vector<FoldedSum> sums_;
  Entry entry_;
};

// Compiles a job's step once for all its workers. While one of them waits, the others go on.
class StepCompiler {
 public:
  explicit StepCompiler(Compiling when) : when_(when) {}

  Compiling when() const { return when_; }

  // Nothing while another worker is at it, or if the step cannot be compiled.
  std::optional<CompiledStep> compiled(const Step& step);

 private:
  Compiling when_;
  std::mutex mutex_;
  bool has_tried_ = false;
  std::optional<CompiledStep> compiled_;
};

}  // namespace rngcount::cpu
