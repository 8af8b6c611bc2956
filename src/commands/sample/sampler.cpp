#include "commands/sample/sampler.hpp"

#include <numeric>

#include "graph/term.hpp"
#include "job/sum.hpp"
#include "library/draws.hpp"
#include "report/human.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

Term uniform_number(Graph& graph, Generator generator, u64 draw) {
  if (fills_words(generator)) return {&graph, graph.leaf(Op::draw, Type::u32, draw)};
  // Its `curand()` skips some words, but its double gives the raw word back.
  const Term uniform{&graph, graph.leaf(Op::draw, Type::f64, draw)};
  return apply(Op::fma, uniform, raw_words(generator).size(), -0.5).to(Type::u32);
}

}  // namespace

Sampler sampler_for(std::span<const double> weights, const Sampling& sampling) {
  const u64 values = raw_words(sampling.generator).size();
  const u64 size = weights.size();
  const double greatest = std::ranges::max(weights);
  Sampler sampler;
  auto thresholds = std::make_shared<Table>(Table{"weights", Type::u32, {}});
  Sum total;
  for (const double weight : weights) {
    total.add(sampler.shares.emplace_back(weight / greatest));
    thresholds->entries.push_back(
        static_cast<u64>(std::llround(weight / greatest * static_cast<double>(values - 1))));
  }
  const auto accepted = static_cast<double>(
      std::accumulate(thresholds->entries.begin(), thresholds->entries.end(), u64{0}));
  const u64 per_index = values / size;
  sampler.acceptance = accepted * static_cast<double>(per_index) / static_cast<double>(values) /
                       static_cast<double>(values);

  // What rounding the thresholds would add to the chi-square, were every share tested alone.
  double distortion = 0;
  for (std::size_t k = 0; k < size; ++k) {
    const double share = sampler.shares[k] /= total.value();
    const double off = static_cast<double>(thresholds->entries[k]) / accepted - share;
    if (share > 0) distortion += static_cast<double>(sampling.n) * off * off / share;
  }
  if (distortion > 1) {
    throw UsageError(
        "a 32-bit word resolves weights to 2^-32 of the greatest, and at this --n the smallest "
        "here would be visibly off; pool the small weights, or use an --n below {}",
        short_real(static_cast<double>(sampling.n) / distortion, 2));
  }

  Graph& graph = sampler.program.graph;
  sampler.program.drawn_by = sampling.layout;
  sampler.program.draws.assign(
      2, !fills_words(sampling.generator) ? DrawKind::uniform_double : DrawKind::word);
  const Term slot = size == 1 ? Term{&graph, graph.constant(0U)}
                              : uniform_number(graph, sampling.generator, 0) / per_index;
  sampler.program.key = apply(Op::min, slot, size - 1).to(Type::i64).id;
  const Term word = uniform_number(graph, sampling.generator, 1);
  const Term threshold{&graph, graph.lookup(thresholds, *sampler.program.key)};
  sampler.program.where = (slot <= size - 1 && word < threshold).id;
  return sampler;
}

}  // namespace rngcount
