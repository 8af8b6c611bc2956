// Interval arithmetic on a graph. Its bounds hold on every back end: they are tight for exact
// operations, and padded far beyond any library's documented error for the others.
#pragma once

#include "graph/interval.hpp"
#include "support/range_set.hpp"

namespace rngcount {

// The least and the greatest value that an integer or boolean node can take, whatever the leaves.
std::pair<Value, Value> integer_bounds(const Graph& graph, NodeId node);

struct BisectionLimits {
  // Each boundary keeps a piece or two open at every level. Far more open pieces than boundaries
  // mean that bisection is telling nothing apart.
  std::size_t open_pieces = 512;
  std::size_t work = 100'000;  // in nodes worked out, which take some tens of nanoseconds each
};

// Offers `decide` ever smaller pieces of the ranges, until it accepts each one. Each offer counts
// as `cost` of the work. Returns what is left undecided.
RangeSet bisect(std::vector<Range> ranges, std::size_t cost, BisectionLimits limits,
                const std::function<bool(Range)>& decide);

// Cuts at a multiple of the highest possible power of two, so that the words of a piece share
// their high bits, which is what the rules for masks and shifts need.
std::array<Range, 2> halves_of(Range range);

// What bisection could tell. On the rest of the domain the predicate is false.
struct Partition {
  RangeSet holds;
  RangeSet undecided;
};

// Bisects the `domain` of a u32 or u64 `leaf`; all other leaves may have any value. It takes
// about a millisecond at most for an ordinary predicate, and gives up where the pieces multiply.
Partition partition(const Graph& graph, NodeId predicate, NodeId leaf, Range domain,
                    Tolerance tolerance = Tolerance::any_library);

}  // namespace rngcount
