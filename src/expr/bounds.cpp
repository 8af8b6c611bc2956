#include "expr/bounds.hpp"

#include <bit>

#include "expr/interval.hpp"

namespace rngcount {
namespace {

// Each boundary of the predicate keeps a piece or two open at every level. Far more than that
// means that bisection is telling nothing apart.
constexpr std::size_t max_open_pieces = 512;
// In nodes worked out, which take some tens of nanoseconds each.
constexpr std::size_t max_work = 100'000;

// Cuts at a multiple of the highest possible power of two, so that the words of a piece share
// their high bits, which is what the rules for masks and shifts need.
void add_halves(std::vector<Range>& pieces, Range range) {
  const u64 middle = range.last & ~(std::bit_floor(range.first ^ range.last) - 1);
  pieces.push_back({range.first, middle - 1});
  pieces.push_back({middle, range.last});
}

}  // namespace

std::pair<Value, Value> integer_bounds(const Graph& graph, NodeId node) {
  const Interval interval = Intervals(graph, {&node, 1})[node];
  return {value_at(graph.type(node), interval.low), value_at(graph.type(node), interval.high)};
}

Partition partition(const Graph& graph, NodeId predicate, NodeId leaf, Range domain) {
  Intervals intervals(graph, {&predicate, 1}, leaf);
  std::vector<Range> holds, undecided, open{domain};
  std::size_t work = 0;
  do {
    work += open.size() * intervals.cost();
    std::vector<Range> halves;
    for (const Range piece : open) {
      intervals.narrow({piece.first, piece.last});
      const Interval& truth = intervals[predicate];
      if (truth.is_point()) {
        if (truth.low != 0) holds.push_back(piece);
      } else if (piece.first == piece.last) {
        undecided.push_back(piece);
      } else {
        add_halves(halves, piece);
      }
    }
    open = std::move(halves);
  } while (!open.empty() && open.size() <= max_open_pieces &&
           work + open.size() * intervals.cost() <= max_work);
  return {unite(std::move(holds)), unite(std::move(undecided), open)};
}

}  // namespace rngcount
