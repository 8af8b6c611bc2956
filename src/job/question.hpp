// What a back end is asked about the samples of a tile.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "graph/program.hpp"
#include "job/window.hpp"
#include "support/range_set.hpp"

namespace rngcount {

// Samples are single raw words: how many lie in each set?
struct Scan {
  std::vector<RangeSet> sets;
  bool list_hits = false;  // also list the samples in any set; Bins::windows must not be empty
  bool frequent = false;   // the stream is degenerate, so even a small set may be hit often
};

// The nodes of a graph that feed a Tally. Any mix of them may be present.
struct Outputs {
  struct Grouping {
    NodeId where;                 // boolean
    NodeId key;                   // i64
    std::optional<NodeId> value;  // f64
  };
  struct Listing {
    NodeId where;  // boolean
    NodeId value;  // any type
  };

  std::vector<NodeId> counted;       // booleans, for Tally::counts
  std::vector<NodeId> summed;        // f64, for Tally::sums
  std::optional<Grouping> grouping;  // for Tally::groups
  std::optional<Listing> listing;    // for Tally::hits
  std::optional<NodeId> stored;      // any type, for Tally::values
  std::optional<NodeId> fault;       // boolean, for Tally::first_fault

  // `roots` lists all the nodes above. `with_roots` replaces them by others, given in that order.
  std::vector<NodeId> roots() const;
  Outputs with_roots(std::span<const NodeId> roots) const;
};

// An expression of cuRAND's calls, for one sample. Its leaves are Op::draw, index, thread and
// is_sample. On a layout's padding its outputs are false or zero.
struct Formula {
  Graph graph;
  std::vector<DrawKind> draws;
  Outputs outputs;
  Layout drawn_by{};  // as in Program
};

// A Formula with its draws spelled out as arithmetic on raw words (Op::word). A stream advances in
// steps of `words` words, from its start. A step is one turn, or two where a sample makes an odd
// number of normal draws, since normals come in pairs.
struct Step {
  struct Filter {
    u32 word;
    Window window;
  };

  Graph graph;  // holds no node that the outputs do not need
  u32 words = 0;
  std::vector<Outputs> turns;

  // Unless that word of the step is in the window, no output counts, groups, lists or faults.
  std::optional<Filter> filter;

  std::vector<NodeId> roots() const;  // of all turns
};

struct KeyRange {
  i64 first = 0;
  u64 span = 0;  // the number of keys, less one
};

struct Evaluation {
  Formula formula;  // for the reference kernel on a GPU
  Step step;        // for every other kernel
  KeyRange keys;    // every key of the grouping lies in here

  // If this is set, the graphs read its results and draw nothing, and streams are walked from their
  // starts.
  std::optional<Walk> walk{};
};

using Question = std::variant<Scan, Evaluation>;

}  // namespace rngcount
