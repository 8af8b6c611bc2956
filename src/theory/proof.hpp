// Answers that hold however a compiler fuses, and for any result within CUDA's documented errors.
// They are the same on every machine, since work bounds them, and not time.
#pragma once

#include "theory/boxes.hpp"
#include "theory/census.hpp"
#include "theory/theory.hpp"

namespace rngcount::theory {

// About a second on one core. See Examiner::work.
constexpr u64 default_effort = 30'000'000;

enum class Verdict {
  never,
  possible,  // the witness hits under the default fusing, with any math library
  depends,   // only another fusing, or some libraries, may give a hit
  unknown,   // the effort ran out first
};
constexpr auto names_of(Verdict) { return names("never", "possible", "depends", "unknown"); }

struct Proof {
  Verdict verdict = Verdict::unknown;
  double low = 0, high = 1;    // bounds on the chance
  std::optional<Range> words;  // and on the number of raw values, for one draw
  std::vector<u32> witness;
  Doubts doubts;
  bool is_finished = true;      // more effort would not narrow the bounds
  bool trusts_library = false;  // it takes the math that ran as settled
};

struct ProofOptions {
  u64 effort = default_effort;
  CaseRunner run_cases;         // if there is none, words are not tried one by one
  bool trusts_library = false;  // take the math library of `run_cases` as the only one
};

// Of the `where` of one draw, whose census under the default fusing is known.
Proof prove_words(const Outcomes& outcomes, const Census& census, const ProofOptions& options);

// Of the `where` of any draws. It throws a FaultError if it finds words that fault.
Proof prove_boxes(const Program& program, Generator generator, u64 effort);

// Of code that does not unroll. `prove_boxes` calls it for a program that walks.
Proof prove_passes(const Passes& passes, Generator generator, u64 effort);

// Bounds on the least and the greatest finite `value`, where `where` holds.
std::pair<std::optional<Value>, std::optional<Value>> value_bounds(const Program& program,
                                                                   Generator generator, u64 effort);

// The chance of each key, if the bounds are so tight that this many samples could not tell.
std::optional<Theory> bound_keys(const Program& program, Generator generator, u64 effort,
                                 u64 samples);

// The program with its default fusing pinned.
Program as_compiled(Program program);

// The program whose `where` is that its value is infinite or NaN, where its own `where` holds.
Program non_finite(Program program);

}  // namespace rngcount::theory
