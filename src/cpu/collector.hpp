// Builds the tally of a tile from batches of evaluated samples.
#pragma once

#include <optional>

#include "cpu/backend.hpp"
#include "cpu/columns.hpp"
#include "cpu/compiled_step.hpp"
#include "cpu/groups.hpp"
#include "job/backend.hpp"

namespace rngcount::cpu {

// Where the samples of a batch lie: one step of a chunk, or steps picked by a filter.
struct Batch {
  std::size_t size = 0;
  const Chunk* chunk = nullptr;
  u64 step = 0;                   // within the chunk
  const Place* picked = nullptr;  // without a chunk, the stream and step of each

  Place step_of(std::size_t k) const {
    return chunk != nullptr ? chunk->place(k, step) : picked[k];
  }
};

class Collector {
 public:
  Collector(const Job& job, const Columns& columns, Target target);

  void start(const Tile& tile);

  // Takes the outputs of one of a step's turns from the columns, and from any folded sums.
  void add(const Batch& batch, std::size_t turn, const FoldedSum* folded = nullptr);

  bool too_many_hits() const { return tally_.hits.size() > max_thread_hits; }
  Tally finish();

 private:
  // The positions in the batch at which a boolean node holds.
  std::span<const u32> where(NodeId node, const Batch& batch);
  u64 index_of(const Batch& batch, std::size_t position, std::size_t turn) const;

  void group(const Batch& batch, const Outputs::Grouping& grouping);

  template <class Bits>
  void store(const Batch& batch, std::size_t turn, NodeId node);

  const Lattice& lattice_;
  const Step& step_;
  bool one_key_;
  const Columns& columns_;
  const WordKernels& word_kernels_;
  const ColumnKernels& column_kernels_;
  std::optional<Groups> groups_;
  Tile tile_;
  Tally tally_;
  std::vector<LaneSums> sums_;
  LaneWords every_position_, positions_;
};

}  // namespace rngcount::cpu
