// The kernel that runs a compiled Step. `gpu/program_source.cpp` writes the Program.
#pragma once

#include "gpu/kernels/groups.cuh"
#include "gpu/kernels/sink.cuh"
#include "gpu/kernels/walk.cuh"
#include "graph/arithmetic.hpp"

namespace rngcount::gpu {

// A Program has the constants turns, words, counted, summed, takes_groups and branches, and
//   passes(words)                  false if the step's filter rules it out
//   run(words, place, live, sink)  the step's outputs; bit k of `live` is set if turn k counts
template <class Program, class Groups>
struct Evaluator : Sink<Program, u32, Groups> {
  static constexpr int turns = Program::turns;
  static constexpr bool takes_groups = Program::takes_groups;

  template <class Source>
  RNGCOUNT_DEVICE void group(Source& source, Place at) {
    constexpr int steps = Source::group_steps;
    u32 words[steps * Program::words + 1];
    source.group(words);
    bool any = false;
#pragma unroll
    for (int k = 0; k < steps; ++k) any |= Program::passes(words + k * Program::words);

    const auto run_steps = [&] {
      if (!any) return;
#pragma unroll
      for (int k = 0; k < steps; ++k) {
        const u32* const own = words + k * Program::words;
        if (Program::passes(own)) Program::run(own, {at.stream, at.turn + k * turns}, ~0U, *this);
      }
    };
    if constexpr (Program::branches) {
      run_and_rejoin(run_steps);
    } else {
      run_steps();
    }
  }

  RNGCOUNT_DEVICE void single_step(const u32* words, Place at) {
    u32 live = 0;
#pragma unroll
    for (int k = 0; k < turns; ++k) {
      live |= u32{this->args.lanes.tile.contains({at.stream, at.turn + k})} << k;
    }
    run_and_rejoin([&] {
      if (Program::passes(words)) Program::run(words, at, live, *this);
    });
  }
};

// Adds what a thread's sink holds to the launch's totals. Every thread of a block must call it.
template <class Program, class AnySink>
RNGCOUNT_DEVICE void add_totals(AnySink& sink) {
#pragma unroll
  for (int k = 0; k < Program::counted; ++k) add_warp_counts(sink.args.counts + k, sink.counts[k]);
#pragma unroll
  for (int k = 0; k < Program::summed; ++k) {
    Sum sum = sink.sums[k];
    for (int by = 16; by > 0; by /= 2) sum.add(from_lane(sum, by));
    if (threadIdx.x % 32 == 0) sink.add_sum(k, sum);
  }
  sink.groups.finish();
}

template <class Program, class Source, class Groups>
RNGCOUNT_DEVICE void evaluate(const EvaluateArguments& args) {
  Evaluator<Program, Groups> evaluator{{args}};
  walk<Source>(args.lanes, evaluator);
  add_totals<Program>(evaluator);
}

}  // namespace rngcount::gpu
