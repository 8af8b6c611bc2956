#include "input/records.hpp"

#include <algorithm>

#include "support/ascii.hpp"

namespace rngcount {
namespace {

bool starts_comment(std::string_view text) {
  if (text.starts_with("//") || text.starts_with("```")) return true;
  return text.starts_with('#') && (text.size() == 1 || !(is_letter(text[1]) || is_digit(text[1])));
}

}  // namespace

bool RecordReader::at_separator(std::size_t i) const {
  return i == rest_.size() || rest_[i] == '\n' || rest_[i] == separator_ ||
         (separator_ == blanks && rest_[i] == '\t');
}

// A comment after a number, as in "0.5  # the rest".
bool RecordReader::at_remark(std::size_t i) const {
  if (i == 0 || !is_digit(rest_[i - 1])) return false;
  const std::size_t mark = rest_.find_first_not_of(" \t", i);
  return mark != i && mark != rest_.npos && starts_comment(rest_.substr(mark));
}

void RecordReader::skip_blanks() {
  while (!rest_.empty() && is_blank(rest_[0]) && (separator_ != '\t' || rest_[0] != '\t')) {
    rest_.remove_prefix(1);
  }
}

void RecordReader::skip_to_line_end() {
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
}

std::string_view RecordReader::quoted_cell(Record& record) {
  std::size_t end = rest_.find('"', 1);
  while (end != rest_.npos && rest_.substr(end).starts_with("\"\"")) end = rest_.find('"', end + 2);
  if (end == rest_.npos) {
    record.open_quote = true;
    return plain_cell();
  }
  const std::string_view cell = rest_.substr(1, end - 1);
  line_ += static_cast<u64>(std::ranges::count(cell, '\n'));
  rest_.remove_prefix(end + 1);
  if (!plain_cell().empty()) record.open_quote = true;
  return trimmed(cell);
}

std::string_view RecordReader::plain_cell() {
  std::size_t end = 0;
  while (!at_separator(end) && !(is_blank(rest_[end]) && at_remark(end))) ++end;
  const std::string_view cell = trimmed(rest_.substr(0, end));
  if (at_remark(end)) {
    skip_to_line_end();
  } else {
    rest_.remove_prefix(end);
  }
  return cell;
}

void RecordReader::read_cells(Record& record) {
  for (;;) {
    skip_blanks();
    record.cells.push_back(rest_.starts_with('"') ? quoted_cell(record) : plain_cell());
    if (record.cells.size() == max_cells_) skip_to_line_end();
    if (rest_.empty() || rest_[0] == '\n') return;
    rest_.remove_prefix(1);
  }
}

bool RecordReader::next(Record& record) {
  record.after_gap = false;
  while (!rest_.empty()) {
    record.line = line_;
    record.cells.clear();
    record.padded = record.open_quote = false;
    skip_blanks();
    const bool excel_hint = line_ == 1 && rest_.starts_with("sep=");
    const bool comment = excel_hint || starts_comment(rest_), hashed = rest_.starts_with('#');
    if (comment) {
      skip_to_line_end();
    } else {
      read_cells(record);
    }
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    ++line_;

    while (!record.cells.empty() && record.cells.back().empty()) {
      record.cells.pop_back();
      record.padded = separator_ != blanks;
    }
    if (!record.cells.empty()) {
      record.hashed = hashed && !is_formula_error(record.cells[0]);
      return true;
    }
    if (!comment) record.after_gap = true;
  }
  return false;
}

std::string cell_text(std::string_view cell) {
  std::string text;
  for (std::size_t quote; (quote = cell.find("\"\"")) != cell.npos; cell.remove_prefix(quote + 2)) {
    text += cell.substr(0, quote + 1);
  }
  return text.append(cell);
}

bool is_formula_error(std::string_view cell) {
  const bool shouted = std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
  return cell.starts_with('#') && shouted && cell.find(' ') == cell.npos &&
         (cell.ends_with('!') || cell.ends_with('?') || cell == "#N/A" || cell == "#NV");
}

}  // namespace rngcount
