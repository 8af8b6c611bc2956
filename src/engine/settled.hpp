// Whether any math library could change a result. Where none can, the host's serves for CUDA's.
#pragma once

#include <map>

#include "run/machine.hpp"
#include "theory/analysis.hpp"

namespace rngcount::engine {

// Some outputs of a program, on the samples of a run from the index `first` on.
struct Inquiry {
  const Program& program;
  const Outputs& outputs;
  const Sampling& sampling;
  u64 first = 0;
  std::optional<u64> hits{};  // after which the run ends
};

// A result is settled if it is the same for every error that docs/math-errors.md allows, and the
// host's library gives it too. The checks of one settler together take so many seconds, by default
// fewer than starting a GPU would. One that would take longer says no.
class Settler {
 public:
  explicit Settler(Machine& machine, double seconds = 0.1)
      : machine_(machine), seconds_left_(seconds) {}

  // The cases of a theory, as a CaseRunner is given them.
  bool settles_cases(const Program& program, const Outputs& outputs, const RangeSet& indices);

  // The census of one draw: its `where` and its key, for every raw value. The answer is remembered
  // for `origin`, the program from which the analysed one was made.
  bool settles_census(const theory::Analysis& analysis, const Program& origin);

  bool settles_samples(const Inquiry& inquiry);

 private:
  Machine& machine_;
  double seconds_left_;  // by estimates, so that a busy machine makes the same choices
  std::map<std::pair<const Program*, Generator>, bool> censuses_;
};

}  // namespace rngcount::engine
