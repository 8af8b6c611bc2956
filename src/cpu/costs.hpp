// A model of what work costs one core, and the choices that follow from it.
#pragma once

#include "cpu/kernels.hpp"
#include "job/backend.hpp"

namespace rngcount::cpu {

// In nanoseconds.
struct Costs {
  double place = 0;
  double stream = 0;  // to start a stream, which each tile does anew
  double tile = 0;
};

Costs costs_of(const Job& job, Target target);
TileHints tile_hints_for(const Job& job, Target target);

// Up to this many edges, a vector pass for each beats a table look-up for each word.
std::size_t max_thresholds(Target target);

// Whether the step has a filter that may be used, and that saves more than gathering costs.
bool filter_pays(const Step& step, Target target);

// How long a worker runs an Evaluation before the step is compiled: until it has lost as much time
// in passes as compiling takes. It is infinite for a step that one vector loop cannot compute.
double seconds_before_compiling(const Job& job, Target target);

// How long a tile with this many groups should take. Each tile sorts and hands over all its groups,
// and the scheduler merges them under a lock; a tile this long makes both costs small.
double seconds_for_groups(std::size_t groups, unsigned threads);

}  // namespace rngcount::cpu
