// Seeded property checks that every back end must pass. Each returns an empty string, or describes
// the first case that went wrong. All the back ends get the same cases, and share the oracle's
// work.
#pragma once

#include <string>
#include <vector>

#include "job/backend.hpp"

namespace rngcount::test {

using Backends = std::vector<Backend*>;

// Rare and frequent scans against cuRAND's words.
std::string check_scans(const Backends& backends, u64 seed, int cases);

struct EvaluationOptions {
  Kernel kernel = Kernel::fast;
  bool library = false;  // also use the math library, which only a CPU shares with the oracle
  double likely_samples = HUGE_VAL;
};

// Every kind of output of random steps, against the Interpreter on cuRAND's words. The steps are
// made directly, so Evaluation::formula is empty.
std::string check_evaluations(const Backends& backends, u64 seed, int cases,
                              const EvaluationOptions& options = {});

}  // namespace rngcount::test
