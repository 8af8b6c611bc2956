#include "input/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "input/numerals.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

// A spreadsheet adds up its numbers before it rounds them for show.
constexpr double total_tolerance = 0.005;

// A list pasted from C or Python comes in brackets.
std::string_view without_brackets(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\n");
  const bool bracketed =
      (text.starts_with('[') && text[last] == ']') || (text.starts_with('{') && text[last] == '}');
  return bracketed ? text.substr(1, last - 1) : text;
}

bool names_total(std::string_view cell) {
  constexpr std::string_view words[] = {"total", "totals", "sum", "grand total"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return is_one_of(cell, words);
}

std::string_view separator_advice(char separator) {
  if (separator == ',') return "write numbers without commas, and quote a label that has one";
  if (separator == blanks) return "quote a label that has spaces, or separate cells with commas";
  return "give every row the same columns";
}

}  // namespace

Entries::Entries(const TextFile& file, const std::optional<std::string>& column) : file_(file) {
  const std::string_view text = without_brackets(file.text);
  const FileShape shape = find_shape(file, text, column);
  RecordReader reader(text, shape.separator, max_entries + 2);
  for (Record row; reader.next(row);) {
    if (row.hashed) {
      const bool fits = shape.width > 1 && row.cells.size() == shape.width;
      if (!fits || !resembles_number(row.cell(shape.value_column))) continue;
      file.refuse(row.line,
                  fmt::format("{} may start a comment or a row; put a space after # for a "
                              "comment, or quotes round a label",
                              cited(row.cells[0])));
    }
    if (row.line < shape.first_line) continue;
    if (row.open_quote) {
      file.refuse(row.line,
                  "a quote does not close at the end of its cell; write \"\" for a quote "
                  "inside a quoted cell");
    }
    if (shape.list) {
      read_list(row, shape.separator);
    } else {
      read_row(row, shape);
    }
  }
  if (cells_.empty()) file.refuse("no numbers in that column; choose another with --column");
  choose_decimal_mark(shape.separator);

  const bool unlabelled_last = !labels_.empty() && labels_.back().empty() &&
                               std::ranges::count(labels_, std::string_view()) == 1;
  if (size() > 1 && (total_ || unlabelled_last)) drop_total(total_.value_or(size() - 1));
  if (size() > max_entries) file.refuse_too_many();
}

void Entries::add(std::string_view cell, u64 line) {
  if (size() > max_entries) file_.refuse_too_many();  // one more may be a total
  cells_.push_back(cell);
  lines_.push_back(line);
}

void Entries::read_list(const Record& row, char separator) {
  if (row.cells.size() > max_entries) file_.refuse_too_many();
  for (const std::string_view cell : row.cells) {
    add(cell, row.line);
    if (separator == ',' && size() > 1 && cell.size() > 1 && cell[0] == '0' && is_digit(cell[1])) {
      refuse(size() - 1,
             "looks like the rest of the number before it; write numbers without commas");
    }
  }
}

void Entries::read_row(const Record& row, const FileShape& shape) {
  const std::size_t width = row.cells.size();
  const bool total = std::ranges::any_of(row.cells, names_total);
  const std::string_view cell = row.cell(shape.value_column);
  if (total && cell.empty()) return;
  if (width > shape.width || (shape.separator == blanks && width < shape.width)) {
    file_.refuse(row.line, fmt::format("{} cells, where the table has {}; {}", width, shape.width,
                                       separator_advice(shape.separator)));
  }
  if (cell.empty()) {
    file_.refuse(row.line,
                 fmt::format("no number in column {}; fill it in, or start a line of text "
                             "with '# '",
                             shape.value_column + 1));
  }
  if (total) total_ = size();
  add(cell, row.line);
  if (shape.label_column) labels_.push_back(row.cell(*shape.label_column));
}

// 1,234 and 1.234 each have two readings, so the column's other cells must decide.
void Entries::choose_decimal_mark(char separator) {
  const auto has_comma = [](std::string_view cell) { return cell.find(',') != cell.npos; };
  if (separator != ';' && std::ranges::none_of(cells_, has_comma)) return;

  std::optional<std::size_t> point, comma, doubtful;
  for (std::size_t i = 0; i < size(); ++i) {
    if (cells_[i].find_first_of(".,") == std::string_view::npos) continue;
    const bool by_point = c_spelling(cells_[i], '.').has_value();
    const bool by_comma = c_spelling(cells_[i], ',').has_value();
    auto& first = by_point && by_comma ? doubtful : by_point ? point : comma;
    if (!first && (by_point || by_comma)) first = i;
  }
  if (point && comma) {
    const auto [early, late] = std::minmax(*point, *comma);
    refuse(late, fmt::format("and {} on line {} have different decimal marks; use one throughout",
                             cited(cells_[early]), lines_[early]));
  }
  if (doubtful && !point && !comma) {
    const std::string_view cell = cells_[*doubtful];
    const bool with_comma = has_comma(cell);
    refuse(*doubtful, fmt::format("has two readings; write {} or {}0",
                                  *c_spelling(cell, with_comma ? '.' : ','),
                                  *c_spelling(cell, with_comma ? ',' : '.')));
  }
  if (comma) decimal_ = ',';
}

// A row is dropped only if both its name and its value say that it is the total.
void Entries::drop_total(std::size_t i) {
  const auto value = [&](std::size_t j) { return to_real<double>(spelling(j)).value_or(NAN); };
  double others = 0;
  for (std::size_t j = 0; j < size(); ++j) others += j == i ? 0 : value(j);
  const bool adds_up = std::abs(value(i) - others) <= total_tolerance * std::abs(others);

  if (adds_up && !total_) {
    refuse(i, "has no label and is the sum of the rows above; remove it, or give it a label");
  }
  if (!adds_up && total_ && i + 1 == size()) {
    refuse(i, fmt::format("is called a total, but the rows above add up to {}; remove the row, or "
                          "rename it",
                          others));
  }
  if (!adds_up) return;
  const auto offset = static_cast<std::ptrdiff_t>(i);
  cells_.erase(cells_.begin() + offset);
  lines_.erase(lines_.begin() + offset);
  if (!labels_.empty()) labels_.erase(labels_.begin() + offset);
}

std::vector<std::string> Entries::labels() const {
  std::vector<std::string> texts(labels_.size());
  std::ranges::transform(labels_, texts.begin(), cell_text);
  return texts;
}

std::string Entries::spelling(std::size_t i) const {
  auto text = c_spelling(cells_[i], decimal_);
  if (!text)
    refuse(i, "is not a number; write it bare, like 12.5, or start a line of text with '# '");
  return std::move(*text);
}

void Entries::refuse(std::size_t i, std::string_view reason) const {
  file_.refuse(lines_[i], fmt::format("{} {}", cited(cells_[i]), reason));
}

}  // namespace rngcount
