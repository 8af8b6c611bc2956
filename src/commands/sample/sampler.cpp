#include "commands/sample/sampler.hpp"

#include <numeric>

#include "job/sum.hpp"
#include "library/draws.hpp"
#include "report/human.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

NodeId uniform_number(Graph& graph, Generator generator, u64 draw) {
  if (fills_words(generator)) return graph.leaf(Op::draw, Type::u32, draw);
  // Its `curand()` skips some words, but its double gives the raw word back.
  const auto modulus = static_cast<double>(raw_words(generator).size());
  const NodeId raw = graph.apply(Op::fma, {graph.leaf(Op::draw, Type::f64, draw),
                                           graph.constant(modulus), graph.constant(-0.5)});
  return graph.cast(raw, Type::u32);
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
  const NodeId slot = size == 1
                          ? graph.constant(0U)
                          : graph.apply(Op::divide, {uniform_number(graph, sampling.generator, 0),
                                                     graph.constant(low_half(per_index))});
  const NodeId last = graph.constant(low_half(size - 1));
  sampler.program.key = graph.cast(graph.apply(Op::min, {slot, last}), Type::i64);
  const NodeId below = graph.apply(Op::less, {uniform_number(graph, sampling.generator, 1),
                                              graph.lookup(thresholds, *sampler.program.key)});
  sampler.program.where =
      graph.apply(Op::logical_and, {graph.apply(Op::less_equal, {slot, last}), below});
  return sampler;
}

}  // namespace rngcount
