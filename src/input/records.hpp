// Text cut into rows of cells, by CSV's rules for quotes.
#pragma once

#include <string_view>
#include <vector>

#include "support/portable.hpp"

namespace rngcount {

// These two separators are special. Any other stands for that one character.
constexpr char blanks = ' ';         // runs of spaces and tabs
constexpr char no_separator = '\n';  // each line is one cell

struct CsvRecord {
  u64 line = 0;
  std::vector<std::string_view> cells;  // trimmed, without their quotes or empty cells at the end
  bool padded = false;                  // empty cells followed the last
  bool after_gap = false;               // an empty row came before it
  bool comment = false;                 // it starts with # or //
  bool quoted = false;                  // it starts with a quote

  std::string_view cell(std::size_t i) const { return i < cells.size() ? cells[i] : ""; }
};

// Skips empty rows, but not a lone "", which is how pandas writes a missing value.
struct CsvReader {
  std::string_view rest;  // it ends in '\n'
  char separator;
  std::size_t max_cells;  // a longer row is cut short
  u64 line = 1;

  // Returns false at the end of the text.
  bool next(CsvRecord& record);
};

}  // namespace rngcount
