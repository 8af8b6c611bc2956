// What a CPU computes ahead of a walk. A walk loses most of its time at branches that depend on a
// draw, and each loss lasts from the word to the comparison. So arithmetic that depends on one word
// alone, such as the logarithm of a uniform, is done beforehand for every word, in vector loops.
// The walk then only loads the result. These are the same operations, so they give the same bits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace rngcount::ptx {

// Whether vector units have an instruction for the node, or a few.
bool suits_columns(const Graph& graph, const Node& node);

class WordColumns {
 public:
  // The column that holds `root`, whose only input is a word. Nothing if there is no more room.
  std::optional<std::size_t> column_for(const Graph& graph, NodeId root);

  // Defines `struct Columns`, as cpu/read_ahead.hpp describes it.
  std::string source() const;

 private:
  Graph graph_;
  std::vector<NodeId> columns_;
};

}  // namespace rngcount::ptx
