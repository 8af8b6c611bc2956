// Proofs about code that does not unroll. Its first passes give a witness and bounds: a sample that
// ends within them is decided, and any other may hit. If every attempt of a loop is like the first,
// a sample is one attempt that is known to succeed, which makes the bounds tight. For `never`, one
// pass stands for whichever is the last.
#include <cfloat>

#include "graph/term.hpp"
#include "theory/proof.hpp"

namespace rngcount::theory {
namespace {

enum class Ending { hit, hit_or_unfinished, finished };

Program asking(Program program, Ending ending) {
  if (program.open) program.open = std::make_shared<const Program>(asking(*program.open, ending));
  Graph& graph = program.graph;
  const Term finished{&graph, std::exchange(program.finished, {}).value_or(graph.constant(true))};
  const Term where{&graph, program.condition()};
  program.where = (ending == Ending::finished ? finished
                   : ending == Ending::hit    ? finished && where
                                              : !finished || where)
                      .id;
  program.key = program.value = std::nullopt;
  return pruned(std::move(program));
}

// The values that this pass starts with may be ones that no sample has, and so may its faults.
bool no_pass_hits(const Program& any, u64 effort) {
  try {
    return prove_boxes(asking(any, Ending::hit), Generator{}, effort).verdict == Verdict::never;
  } catch (const FaultError&) {
    return false;
  }
}

}  // namespace

Proof prove_passes(const Passes& passes, Generator generator, u64 effort) {
  const bool is_cut = passes.first.finished || passes.first.open->finished;
  if (!is_cut && !passes.depends_on_earlier)
    return prove_boxes(asking(passes.first, Ending::hit), generator, effort);
  const auto first = [&](Ending ending) {
    return prove_boxes(asking(passes.first, ending), generator, effort / 2);
  };

  Proof proof = first(Ending::hit);
  if (proof.witness.empty() && no_pass_hits(passes.any.value(), effort / 2))
    return {.verdict = Verdict::never, .high = 0, .doubts = {.measured = proof.doubts.measured}};
  if (passes.depends_on_earlier) {
    proof.low = 0;
    proof.high = 1;
  } else if (passes.repeats_one_attempt) {
    const Proof ends = first(Ending::finished);
    proof.low = std::nextafter(proof.low / std::max(ends.high, DBL_MIN), 0);
    proof.high = ends.low > 0 ? std::min(std::nextafter(proof.high / ends.low, 2), 1.0) : 1;
    proof.is_finished = proof.is_finished && ends.is_finished;
  } else {
    Proof most = first(Ending::hit_or_unfinished);
    if (most.verdict == Verdict::never) return most;
    proof.high = most.high;
  }
  proof.doubts.earlier_work = passes.depends_on_earlier || !passes.repeats_one_attempt;
  if (proof.verdict == Verdict::never ||
      (proof.verdict == Verdict::depends && proof.doubts.earlier_work))
    proof.verdict = Verdict::unknown;
  return proof;
}

}  // namespace rngcount::theory
