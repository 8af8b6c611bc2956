#include "input/records.hpp"

#include "input/numerals.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

// Neither the label in "#,5" nor a spreadsheet's #N/A starts a comment.
bool starts_comment(std::string_view text, char separator) {
  if (!text.starts_with('#') && !text.starts_with("//")) return false;
  const std::string_view cell = text.substr(0, text.find_first_of(std::string{separator, '\n'}));
  const bool bare = (cell == "#" || cell == "//") && text[cell.size()] != '\n';
  return !is_formula_error(cell) && (!bare || is_blank(separator));
}

// Whether a comment follows a number at the space `text[i]`, as in "0.5  # the rest".
bool comment_follows(std::string_view text, std::size_t i) {
  if (!is_digit(text[i - 1]) && text[i - 1] != '.' && text[i - 1] != 'f') return false;
  const std::string_view after = text.substr(text.find_first_not_of(" \t", i));
  return after.starts_with("# ") || after.starts_with("##") || after.starts_with("//");
}

// Takes a cell off the front of `text`, and leaves the separator or line end that follows it. If a
// quote does not close at the end of its cell, the cell keeps the quote, and so is not a number.
std::string_view take_cell(std::string_view& text, char separator, bool heed_quotes) {
  const auto ends_cell = [&](char c) {
    return c == separator || c == '\n' || (c == '\t' && separator == blanks);
  };
  while (is_blank(text[0]) && (text[0] != '\t' || separator != '\t')) text.remove_prefix(1);

  std::size_t close = heed_quotes && text[0] == '"' ? text.find('"', 1) : text.npos;
  while (close != text.npos && text[close + 1] == '"') close = text.find('"', close + 2);
  std::size_t end = close == text.npos ? 0 : close + 1;
  while (!ends_cell(text[end]) && !(is_blank(text[end]) && comment_follows(text, end))) ++end;

  const std::string_view cell = trimmed(text.substr(0, end));
  text.remove_prefix(end > 0 && comment_follows(text, end) ? text.find('\n', end) : end);
  return close != text.npos && cell.size() == close + 1 ? trimmed(cell.substr(1, close - 1)) : cell;
}

}  // namespace

bool CsvReader::next(CsvRecord& record) {
  for (record.after_gap = false; !rest.empty(); record.after_gap = true) {
    const std::string_view start = rest.substr(rest.find_first_not_of(" \t"));
    record.line = line;
    record.cells.clear();
    record.quoted = start.starts_with('"');
    record.comment = starts_comment(start, separator);
    const bool markup = start.starts_with("```") || (line == 1 && start.starts_with("sep="));
    if (markup) rest.remove_prefix(rest.find('\n'));

    const char* const begin = rest.data();
    for (bool more = true; more; rest.remove_prefix(1)) {
      record.cells.push_back(take_cell(rest, separator, !record.comment));
      if (record.cells.size() == max_cells) rest.remove_prefix(rest.find('\n'));
      more = rest[0] != '\n';
    }
    line += static_cast<u64>(std::count(begin, rest.data(), '\n'));

    record.padded = record.cells.back().empty() && separator != blanks;
    if (record.quoted && record.cells.size() == 1) return true;
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (!record.cells.empty()) return true;
  }
  return false;
}

}  // namespace rngcount
