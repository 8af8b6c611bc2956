// The kernel that runs a compiled Step only where a scan has found its filtered word in the window.
#pragma once

#include "gpu/kernels/evaluate.cuh"
#include "gpu/kernels/filter.cuh"
#include "rng/skip_ahead.hpp"

namespace rngcount::gpu {

template <class Program, class G, u32 FilteredWord, class Groups>
RNGCOUNT_DEVICE void evaluate_candidates(const CandidateArguments& args) {
  Evaluator<Program, Groups> evaluator{{args.evaluate}};
  for_each_candidate(args.filtered, [&](const Candidate& candidate) {
    const auto [stream, position] = candidate.at;
    if (position % Program::words != FilteredWord) return;
    Start start = args.evaluate.lanes.streams.start_of(stream);
    start.offset += position - FilteredWord;
    G state;
    if constexpr (CounterBased<G>) {
      state = G::start(start.seed, start.subsequence, start.offset);
    } else {
      state = static_cast<const DigitJumps<G>*>(args.jumps)->state_at(start);
    }
    u32 words[Program::words];
    for (u32& word : words) word = state.next();
    evaluator.single_step(words, {stream, position / Program::words * Program::turns});
    evaluator.flush();
  });
  add_totals<Program>(evaluator);
}

}  // namespace rngcount::gpu
