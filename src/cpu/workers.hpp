// The three ways in which a core answers a question. The job must outlive the worker.
#pragma once

#include <memory>

#include "cpu/kernels.hpp"
#include "job/backend.hpp"

namespace rngcount::cpu {

std::unique_ptr<Worker> scan_worker(const Job& job, Target target, const Appetite& appetite);
std::unique_ptr<Worker> column_worker(const Job& job, Target target, const Appetite& appetite,
                                      unsigned threads);
std::unique_ptr<Worker> reference_worker(const Job& job, const Appetite& appetite);

// The tally of an Evaluation before any sample, with room for the tile's stored values.
inline Tally blank_tally(const Step& step, const Tile& tile) {
  const Outputs& outputs = step.rows[0];
  Tally tally;
  tally.counts.resize(outputs.counted.size());
  tally.sums.resize(outputs.summed.size());
  if (outputs.stored) tally.values.resize(tile.size() * size_of(step.graph.type(*outputs.stored)));
  return tally;
}

class FixedAppetiteWorker : public Worker {
 public:
  explicit FixedAppetiteWorker(const Appetite& appetite) : appetite_(appetite) {}
  Appetite appetite() const final { return appetite_; }

 private:
  Appetite appetite_;
};

}  // namespace rngcount::cpu
