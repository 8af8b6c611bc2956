// Text cut into rows of cells, by CSV's rules for quotes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/portable.hpp"

namespace rngcount {

// Besides these, a separator is any single character.
constexpr char blanks = ' ';         // runs of spaces and tabs
constexpr char no_separator = '\n';  // each line is one cell

struct Record {
  u64 line = 0;
  std::vector<std::string_view> cells;  // trimmed, without their quotes; the last is not empty
  bool padded = false;                  // empty cells followed the last
  bool after_gap = false;               // an empty row came before it
  bool hashed = false;                  // it starts like "#word", so it may be a comment or a row
  bool open_quote = false;              // a quote was never closed, or text followed it

  std::string_view cell(std::size_t i) const { return i < cells.size() ? cells[i] : ""; }
};

// Skips empty rows and comments. Every line of the text ends in '\n', but perhaps the last.
class RecordReader {
 public:
  // A row is cut short at `max_cells`.
  RecordReader(std::string_view text, char separator, std::size_t max_cells)
      : rest_(text), separator_(separator), max_cells_(max_cells) {}

  // False at the end.
  bool next(Record& record);

 private:
  void skip_blanks();
  void skip_to_line_end();
  bool at_separator(std::size_t i) const;
  bool at_remark(std::size_t i) const;
  std::string_view quoted_cell(Record& record);
  std::string_view plain_cell();
  void read_cells(Record& record);

  std::string_view rest_;
  char separator_;
  std::size_t max_cells_;
  u64 line_ = 1;
};

// A cell's text, with doubled quotes made single.
std::string cell_text(std::string_view cell);

// What a spreadsheet shows for a failed formula: #N/A, #DIV/0!, #NAME?.
bool is_formula_error(std::string_view cell);

}  // namespace rngcount
