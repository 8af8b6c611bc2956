// All the workers of a rank, acting as one worker. It divides each tile with a scheduler of its
// own.
#pragma once

#include "run/machine.hpp"
#include "run/scheduler.hpp"

namespace rngcount::mpi {

class WholeRank {
 public:
  WholeRank(Job job, std::span<const std::unique_ptr<Backend>> backends);
  WholeRank(const WholeRank&) = delete;

  const Job& job() const { return job_; }
  const TileHints& tile_hints() const { return hints_; }

  // Works like Worker::resume. It calls `check` now and then, which may throw to end the tile. A
  // signal makes it throw Interrupted.
  std::optional<Tally> run(const Tile& tile, std::span<Bookmark> marks,
                           const std::function<void()>& check);

 private:
  Job job_;
  TileHints hints_;
  Scheduler scheduler_;
};

// The math library that this process would use for the job.
std::string math_name(Side side, const Job& job);

}  // namespace rngcount::mpi
