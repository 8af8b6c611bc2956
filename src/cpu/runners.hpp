// The ways in which a core answers a question.
#pragma once

#include <functional>

#include "cpu/kernels.hpp"

namespace rngcount::cpu {

class StepCompiler;

// Does what `Worker::run` does, for one job, which must outlive it.
using TileRunner = std::function<std::optional<Tally>(const Tile&, const std::atomic<bool>& stop)>;

TileRunner scan_runner(const Job& job, Target target);
TileRunner column_runner(const Job& job, Target target, StepCompiler& compiler);
TileRunner reference_runner(const Job& job);

// The worker for a job that walks its streams, with either kernel.
std::unique_ptr<Worker> walker(const Job& job, Target target, const TileHints& hints);

// The tally of an Evaluation before any sample, with room for the tile's stored values.
inline Tally blank_tally(const Step& step, const Tile& tile) {
  const Outputs& outputs = step.turns[0];
  Tally tally;
  tally.counts.resize(outputs.counted.size());
  tally.sums.resize(outputs.summed.size());
  if (outputs.stored) tally.values.resize(tile.size() * size_of(step.graph.type(*outputs.stored)));
  return tally;
}

}  // namespace rngcount::cpu
