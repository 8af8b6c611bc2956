#include "input/entries.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "input/arrays.hpp"
#include "input/shape.hpp"
#include "support/ascii.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// A total may be this far from the sum, since a spreadsheet adds its numbers before it rounds them.
constexpr double total_tolerance = 0.005;
constexpr std::size_t entries_to_show = 6;

// "Total", "Subtotal:" and "Grand total" mean nothing else, whereas "sum" may label an entry.
bool says_total(std::string_view cell) {
  constexpr std::string_view words[] = {"total", "totals", "subtotal", "grand total"};
  return is_one_of(cell.ends_with(':') ? cell.substr(0, cell.size() - 1) : cell, words);
}

bool may_say_total(std::string_view cell) {
  constexpr std::string_view words[] = {"total", "sum", "all", "overall", "summe", "gesamt"};
  return says_total(cell) || is_one_of(cell.substr(0, cell.find_first_of(" :")), words);
}

void add_list(Entries& entries, const CsvRecord& row, char separator) {
  // In "0,5, 1,5", commas with and without a space after them may differ in meaning.
  const auto tight = [](auto cell, auto next) { return cell.end() + 1 == next.begin(); };
  const auto& cells = row.cells;
  if (separator == ',' && std::ranges::adjacent_find(cells, tight) != cells.end() &&
      std::ranges::adjacent_find(cells, std::not_fn(tight)) != cells.end()) {
    entries.file.note(row.line, "every comma is taken to end a number");
  }
  for (const std::string_view cell : row.cells) {
    if (cell.starts_with("//") || cell.starts_with("# ")) break;
    if (separator == ',' && cell.size() > 1 && cell[0] == '0' && is_digit(cell[1])) {
      entries.file.refuse(row.line, "{} may end a number; write it without commas", cited(cell));
    }
    entries.cells.push_back(entries.file.array ? bare_element(cell) : cell);
    entries.lines.push_back(row.line);
  }
}

void add_row(Entries& entries, const CsvRecord& row, const FileShape& shape) {
  const std::size_t width = row.cells.size();
  const auto open = [](auto cell) { return cell.starts_with('"') && !cell.starts_with("\"\""); };
  if (std::ranges::any_of(row.cells, open)) {
    entries.file.refuse(row.line, "a quote does not close its cell; write \"\" for one inside it");
  }
  if (width > shape.width || (shape.separator == blanks && width < shape.width)) {
    entries.file.refuse(row.line,
                        "{}, where the table has {}; quote a cell that holds the separator",
                        quantity(width, "cell"), shape.width);
  }
  entries.cells.push_back(row.cell(shape.value_column));
  entries.lines.push_back(row.line);
  if (shape.label_column) entries.labels.push_back(row.cell(*shape.label_column));
}

// A comment that is laid out like a row may be a row whose label starts with # or //.
void check_comment(const TextFile& file, const CsvRecord& row, const FileShape& shape) {
  const std::string_view label = row.cells[0], value = row.cell(shape.value_column);
  if (shape.list || (shape.separator == blanks && row.cells.size() != shape.width)) return;
  if (value.empty() || !(is_number(value) || is_spoilt_number(value))) return;
  if (!label.starts_with("# ") && !label.starts_with("// ")) {
    file.refuse(row.line, "{} may start a comment or a row; quote it, or remove it", cited(label));
  }
  file.note(row.line, "comments that look like rows are skipped; quote a label to keep its row");
}

// Both 1,234 and 1.234 can be read with either mark, so the first cell that fits only one decides.
char decimal_mark(const Entries& entries, char separator) {
  std::optional<std::size_t> doubtful;
  for (std::size_t i = 0; i < entries.cells.size(); ++i) {
    const std::string_view cell = entries.cells[i];
    if (cell.find_first_of(".,") == cell.npos) continue;
    const bool by_point = c_spelling(cell, '.').has_value();
    if (by_point != c_spelling(cell, ',').has_value()) return by_point ? '.' : ',';
    if (by_point && !doubtful && (separator == ';' || cell.find(',') != cell.npos)) doubtful = i;
  }
  if (!doubtful) return '.';
  std::string whole(entries.cells[*doubtful]), fraction = whole;
  std::erase_if(whole, [](char c) { return c == '.' || c == ','; });
  std::ranges::replace(fraction, ',', '.');
  entries.refuse(*doubtful, fmt::format("has two readings; write {} or {}0", whole, fraction));
}

// A total is the last row, and both its label and its value say so. No other row is dropped.
void drop_total(Entries& entries, const CsvRecord& row) {
  const auto name = std::ranges::find_if(row.cells, may_say_total);
  const bool named = name != row.cells.end(), certain = named && says_total(*name);
  const std::size_t last = entries.cells.size() - 1;
  if (last == 0 || (!named && entries.labels.empty())) return;
  double sum = 0;
  for (std::size_t i = 0; i < last; ++i) sum += entries.real<double>(i);
  const double value = certain && entries.cells[last].empty() ? sum : entries.real<double>(last);
  const bool adds_up = std::abs(value - sum) <= (named ? total_tolerance : 1e-9) * std::abs(sum);

  if (named && adds_up) {
    entries.file.note(row.line, "skipped a total, " + cited(*name));
    entries.cells.pop_back();
    entries.lines.pop_back();
    if (!entries.labels.empty()) entries.labels.pop_back();
  } else if (certain) {
    entries.refuse(last, fmt::format("is called a total, but the sum is {}; remove the row", sum));
  } else if (named || (adds_up && (last > 2 || entries.labels[last].empty()))) {
    // With three rows, as in 1, 2, 3, the last is too often the sum by chance to deserve a notice.
    entries.file.note(row.line, "the last row may be a total, but is read as an entry");
  }
}

}  // namespace

Entries read_entries(const TextFile& file, const std::optional<std::string>& column) {
  const FileShape shape = find_shape(file, column);
  Entries entries{file};
  CsvReader reader{file.text, shape.separator, max_entries + 2};
  CsvRecord last;
  for (CsvRecord row; reader.next(row);) {
    if (row.after_gap && !entries.cells.empty() && !shape.list) {
      file.note(row.line - 1, "empty rows are skipped, and later entries move up");
    }
    if (row.comment) check_comment(file, row, shape);
    if (row.comment || row.line < shape.first_line) continue;
    file.check_count(entries.cells.size());  // the row to come may be a total
    if (std::ranges::any_of(last.cells, says_total)) {
      file.note(last.line, "a total that is not the last row is read as an entry");
    }
    if (shape.list) {
      add_list(entries, row, shape.separator);
    } else {
      add_row(entries, row, shape);
      std::swap(last, row);
    }
  }
  if (entries.cells.empty()) file.refuse(whole_file, "no numbers; it is empty");
  entries.decimal = decimal_mark(entries, shape.separator);
  drop_total(entries, last);

  const std::size_t count = entries.cells.size(), shown = std::min(count, entries_to_show);
  file.check_count(count);
  if (file.noted.empty()) return entries;
  file.note(whole_file, fmt::format("the entries are {}{} ({} in all)",
                                    fmt::join(std::span(entries.cells).first(shown), " "),
                                    shown < count ? " ..." : "", grouped(count)));
  return entries;
}

std::string Entries::spelling(std::size_t i) const {
  if (auto text = c_spelling(cells[i], decimal)) return std::move(*text);
  if (cells[i].empty()) file.refuse(lines[i], "no number; fill it in, or remove the row");
  if (is_number(cells[i])) refuse(i, "differs in its decimal mark; use one mark throughout");
  if (file.array) refuse(i, "is not a number; write one flat array in full, or use numpy.save");
  refuse(i, "is not a number; write it bare, like 12.5, or start a line of text with '# '");
}

void Entries::refuse(std::size_t i, std::string_view reason) const {
  file.refuse(lines[i], "{} {}", cited(cells[i]), reason);
}

}  // namespace rngcount
