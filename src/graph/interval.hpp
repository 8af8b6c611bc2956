// The values that each node of a graph may take.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "graph/ops.hpp"

namespace rngcount {

// A value's place in the order of its type. An integer's rank is the integer. For reals, +0 has
// rank 0 and -0 rank -1, and each next float is one further out; NaN has none.
__extension__ using Rank = __int128;

Rank rank_of(Value value);
Value value_at(Type type, Rank rank);

struct Interval {
  Rank low = 1;  // above `high` when there is no number in it
  Rank high = 0;
  bool may_be_nan = false;

  bool has_numbers() const { return low <= high; }
  bool contains(Rank rank) const { return low <= rank && rank <= high; }
  bool is_point() const { return may_be_nan ? !has_numbers() : low == high; }
  void include(Value value);
  void include(const Interval& other);
};

Interval whole(Type type);
Interval entries_of(const Table& table, const Interval& indices);
bool has_denormals(Type type, const Interval& x);

// A node with an arity, other than a select or a lookup.
struct Operation {
  Node node;
  Type operand_type;
  ScalarFunction function;
};

// Which results of a math function an interval must hold.
enum class Tolerance {
  any_library,  // Those of every back end, with a wide margin. It contains `documented`.
  documented,   // Those that CUDA's documentation allows, as docs/math-errors.md lists them.
};

// Holds every result for operands in the given intervals.
Interval result_interval(const Operation& operation, std::span<const Interval> operands,
                         Tolerance tolerance = Tolerance::any_library);

// Whether some of these operands lie where CUDA states no useful error, so that their interval
// under Tolerance::documented assumes a padded error measured on an H100.
bool rests_on_measurement(const Operation& operation, std::span<const Interval> operands);

// The range of a library function with no allowance for any error, and infinite at a pole. It
// serves estimates, and no proof may rest on it.
Interval range_without_error(const Operation& operation, std::span<const Interval> operands);

// The intervals of the nodes that `roots` need. The graph must outlive it.
class Intervals {
 public:
  // At first every leaf may have any value. `narrow` applies to the `varied` one.
  Intervals(const Graph& graph, std::span<const NodeId> roots, std::optional<NodeId> varied = {},
            Tolerance tolerance = Tolerance::any_library);

  const Interval& operator[](NodeId id) const { return intervals_[id]; }
  void narrow(const Interval& varied_leaf);
  // Without a varied leaf: works the intervals out anew, with these for some leaves or other nodes.
  using Assumption = std::pair<NodeId, Interval>;
  void assume(std::span<const Assumption> assumptions);
  // The number of nodes that `narrow` works out.
  std::size_t cost() const { return dependent_.size() + 1; }

 private:
  Interval work_out(const Operation& operation);
  Interval entries_at(u64 table, const Interval& index);

  const Graph& graph_;
  std::optional<NodeId> varied_;
  Tolerance tolerance_;
  std::vector<Interval> intervals_;
  std::vector<std::pair<NodeId, Operation>> dependent_;
  std::vector<NodeId> assumed_;
  std::vector<u8> is_assumed_;
  std::map<u64, Interval> whole_tables_;
};

}  // namespace rngcount
