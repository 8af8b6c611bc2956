#include "job/init.hpp"

#include "graph/interpreter.hpp"
#include "support/error.hpp"

namespace rngcount {

void Init::apply(Start* starts, u64 count) const {
  Interpreter values(formula.graph);
  const auto [seed, subsequence, offset] = formula.arguments;
  for (Start& start : std::span(starts, count)) {
    for (const NodeId input : values.inputs())
      values.set(input, formula.graph[input].op == Op::thread ? start.subsequence : start.seed);
    values.run();
    if (values[formula.divides_by_zero].bits != 0) {
      throw UsageError("--init divides by zero in thread {} under seed {}; guard the division",
                       start.subsequence, start.seed);
    }
    start = {values[seed].bits, values[subsequence].bits, values[offset].bits + start.offset};
  }
}

}  // namespace rngcount
