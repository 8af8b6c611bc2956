// A program of one draw, as a function of the generator's equally likely outputs.
#pragma once

#include <optional>

#include "graph/bounds.hpp"
#include "library/draws.hpp"

namespace rngcount {

struct Outcomes {
  Generator generator{};
  Program program;  // its only input is `raw`
  NodeId raw = 0;   // a raw word or, for a draw of two words, the bits that they make
  Range domain;
  bool uniform_only = false;                          // it reads only cuRAND's float uniform
  bool word_only = false;                             // or only the word that `curand()` returns
  std::function<std::vector<u32>(u64 raw)> words_at;  // all the raw words of such a sample
  int unscanned_bits = 0;                             // as in Draw

  bool single_word() const { return domain.last <= 0xFFFFFFFF; }

  // The words for which a scan must look to find just these raw values, if there are such words.
  std::optional<RangeSet> scanned_words(const RangeSet& raws) const;
};

// Nothing if the program reads several draws, one of several inputs, `i` or `t`.
std::optional<Outcomes> outcomes_of(const Program& program, Generator generator);

// Where the program's `where` holds. Wherever a fault is possible counts as undecided.
Partition partition(const Outcomes& outcomes);

// A node's value for one raw value, by the host's math library.
Value value_at(const Outcomes& outcomes, NodeId node, u64 raw);

}  // namespace rngcount
