#include "theory/ideal_normal.hpp"

#include "graph/bounds.hpp"
#include "graph/term.hpp"
#include "library/programs.hpp"
#include "stats/stats.hpp"

namespace rngcount {
namespace {

// A cell is all the numbers that round to one float. The cells run from -64 to 64, in order, since
// no double holds the mass that lies beyond.
constexpr u32 zero_cell = 0x80000000, reach = std::bit_cast<u32>(64.0F);
constexpr Range cells{zero_cell - 1 - reach, zero_cell + reach};

constexpr double most_slack = 0.05;

double left_edge(u64 cell) {
  const auto middle = [](u64 k) { return value_at(Type::f32, Rank{k} - zero_cell).to_double(); };
  return (middle(cell - 1) + middle(cell)) / 2;
}
double mass_of(Range range) {
  return stats::normal_mass(left_edge(range.first), left_edge(range.last + 1));
}

// The share of draws that rounding may carry across x. Errors in the angle and in its sine move a
// draw by under 2^-19 of its radius, whose mean at x is below |x| + 1. The radius comes from a
// word, whose cell has at most the mass `lumped`.
double mass_near(double x, double lumped) {
  if (std::abs(x) > 64) return 0;
  return 0x1p-18 * (std::abs(x) + 1) * 0.4 * std::exp(-x * x / 2) + lumped;
}

}  // namespace

std::optional<NormalChance> ideal_normal_chance(const Program& program, Generator generator) {
  if (program.draws != std::vector{DrawKind::normal} || reads_place(program)) return std::nullopt;
  Program ideal = with_leaves(program, [](Graph& graph, const Node&) {
    const Term cell{&graph, graph.leaf(Op::variable, Type::u32)};
    const Term negative = -apply(Op::uint_as_float, cell.like(zero_cell - 1) - cell);
    return select(cell < zero_cell, negative, apply(Op::uint_as_float, cell - zero_cell)).id;
  });
  const NodeId leaf = ideal.graph.leaf(Op::variable, Type::u32);
  const Partition parts = partition(ideal.graph, *ideal.where, leaf, cells);

  const double lumped = draw_of(program.drawn_by, DrawKind::normal, generator).lumped;
  NormalChance chance;
  for (const Range& range : parts.undecided) chance.slack += mass_of(range) / 2;
  chance.ideal = chance.slack;
  for (const Range& range : parts.holds) chance.ideal += mass_of(range);
  for (const RangeSet& set : {parts.holds, unite(parts.holds, parts.undecided)}) {
    for (const Range& range : set) {
      chance.slack +=
          mass_near(left_edge(range.first), lumped) + mass_near(left_edge(range.last + 1), lumped);
    }
    if (parts.undecided.empty()) break;
  }
  chance.ideal = std::min(chance.ideal, 1.0);
  if (chance.slack > most_slack * std::min(chance.ideal, 1 - chance.ideal)) return std::nullopt;
  return chance;
}

}  // namespace rngcount
