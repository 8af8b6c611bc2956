#include "theory/spread.hpp"

#include "graph/interpreter.hpp"
#include "graph/term.hpp"
#include "library/lower.hpp"

namespace rngcount {
namespace {

// The median of some finite values: of those that count, unless none does. It depends on no seed,
// so all shards of a job agree on it.
double typical_value(const Program& program, Generator generator, NodeId counts, NodeId value) {
  Outputs outputs;
  outputs.listing = {counts, value};
  const Step step = lower(formula_of(program, outputs), generator).step;
  const Outputs::Listing listing = step.turns[0].listing.value();
  Interpreter interpreter(step.graph);
  u64 words = 0;
  std::vector<double> counted, all;
  for (int trial = 0; trial < 64; ++trial) {
    for (const NodeId input : interpreter.inputs())
      interpreter.set(input, step.graph[input].op == Op::word ? scattered_word(words++) : 0);
    interpreter.run();
    const auto x = interpreter[listing.value].as<double>();
    if (!std::isfinite(x)) continue;
    all.push_back(x);
    if (interpreter[listing.where].bits != 0) counted.push_back(x);
  }
  std::vector<double>& values = counted.empty() ? all : counted;
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

}  // namespace

void sum_deviations(Program& program, Generator generator, NodeId counts, NodeId value,
                    Outputs& outputs) {
  const double centre = typical_value(program, generator, counts, value);
  const Term deviation = select({&program.graph, counts}, Term{&program.graph, value} - centre, 0);
  outputs.summed.insert(outputs.summed.end(), {deviation.id, (deviation * deviation).id});
}

std::optional<double> standard_error(std::span<const Sum> deviations, u64 n) {
  if (deviations.size() != 2 || n < 2) return std::nullopt;
  const auto size = static_cast<double>(n);
  const double sum = deviations[0].value();
  const double squares = deviations[1].value();
  if (sum == 0 && squares == 0) return 0;
  const double about_mean = squares - sum * (sum / size);
  if (!std::isnormal(squares / size) || about_mean < 1e-12 * squares) return std::nullopt;
  return std::sqrt(about_mean / (size - 1)) / std::sqrt(size);
}

}  // namespace rngcount
