#include "exact/ideal_normal.hpp"

#include <utility>

#include "expr/bounds.hpp"
#include "expr/interpreter.hpp"
#include "job/programs.hpp"
#include "stats/normal.hpp"

namespace rngcount {
namespace {

// The line from -64 to 64 in 2^47 cells. No double holds the mass that lies beyond it.
constexpr double cell_width = 0x1p-40, left_end = -64;
constexpr Range cells{0, (u64{1} << 47) - 1};

// Where bounds fail, the predicate is tried at this many places, and bisected between them.
constexpr u64 probes = 4096;

constexpr u64 max_changes = probes / 8;

double left_edge(u64 cell) { return left_end + static_cast<double>(cell) * cell_width; }

// Assumes at most one change between neighbouring probes. Nothing if they are too many for that.
std::optional<RangeSet> probe(Interpreter& interpreter, NodeId leaf, NodeId where,
                              const RangeSet& open) {
  const auto holds = [&](u64 cell) {
    interpreter.set(leaf, cell);
    interpreter.run();
    return interpreter[where].bits != 0;
  };
  const u64 stride = size_of(open) / probes + 1;
  RangeSet found;
  u64 changes = 0;
  for (const Range& piece : open) {
    for (u64 first = piece.first; first <= piece.last;) {
      const bool inside = holds(first);
      u64 last = std::min(first + stride, piece.last);
      if (holds(last) != inside) {
        if (++changes > max_changes) return std::nullopt;
        for (u64 other = std::exchange(last, first); other - last > 1;) {
          const u64 middle = last + (other - last) / 2;
          (holds(middle) == inside ? last : other) = middle;
        }
      }
      if (inside) append(found, {first, last});
      first = last + 1;
    }
  }
  return found;
}

}  // namespace

std::optional<double> ideal_normal_chance(const Program& program) {
  if (program.draws != std::vector{Draw::normal} || reads_place(program)) return std::nullopt;
  Program ideal = with_leaves(program, [](Graph& graph, const Node&) {
    const NodeId cell = graph.cast(graph.leaf(Op::variable, Type::u64), Type::f64);
    const NodeId middle = graph.constant(left_end + cell_width / 2);
    return graph.cast(graph.apply(Op::fma, {cell, graph.constant(cell_width), middle}), Type::f32);
  });
  const NodeId leaf = ideal.graph.leaf(Op::variable, Type::u64);
  const Partition parts = partition(ideal.graph, *ideal.where, leaf, cells);

  // Beyond 16 there is no mass worth a probe.
  constexpr u64 margin = u64{48} << 40;
  const RangeSet open = subtract(parts.undecided, {{0, margin}, {cells.last - margin, cells.last}});
  Interpreter interpreter(ideal.graph);
  const std::optional<RangeSet> probed = probe(interpreter, leaf, *ideal.where, open);
  if (!probed) return std::nullopt;
  double chance = 0;
  for (const Range& range : unite(parts.holds, *probed)) {
    chance += stats::normal_mass(left_edge(range.first), left_edge(range.last + 1));
  }
  return std::min(chance, 1.0);
}

}  // namespace rngcount
