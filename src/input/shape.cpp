#include "input/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "input/numerals.hpp"
#include "input/whole.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

constexpr std::size_t sample_cells = 1 << 16, sample_rows = 200, columns_to_name = 8;

using Rows = std::span<const Record>;

// Enough of the first rows and their cells to judge by, without those that may be comments.
std::vector<Record> first_rows(std::string_view text, char separator) {
  RecordReader reader(text, separator, sample_cells);
  std::vector<Record> rows;
  std::size_t cells = 0;
  for (Record row; rows.size() < sample_rows && reader.next(row);) {
    if (row.hashed) continue;
    cells += row.cells.size();
    rows.push_back(row);
    if (cells >= sample_cells && rows.size() > 2) break;
  }
  return rows;
}

bool has_number(const Record& row) { return std::ranges::any_of(row.cells, resembles_number); }
bool is_split(const Record& row) { return row.cells.size() > 1 || row.padded; }

// Rarer separators come first, since a file that uses them may well hold commas and spaces too.
char likeliest_separator(std::string_view text) {
  constexpr char candidates[] = {'\t', ';', '|', ',', blanks, no_separator};
  std::vector<std::ptrdiff_t> fits;
  for (const char separator : candidates) {
    const std::vector<Record> rows = first_rows(text, separator);
    const bool rare = separator == '\t' || separator == ';';
    const auto has_cells = [](const Record& row) { return row.cells.size() > 1; };
    if (rare && std::ranges::all_of(rows, has_cells)) return separator;
    fits.push_back(std::ranges::count_if(rows, [&](const Record& row) {
      const bool split = separator == '\t' ? has_cells(row) : is_split(row);
      return (split || separator == no_separator) && has_number(row);
    }));
  }
  const std::ptrdiff_t best = std::ranges::max(fits);
  if (best == 0) return ',';
  return candidates[std::ranges::find_if(fits, [&](auto fit) { return 2 * fit > best; }) -
                    fits.begin()];
}

bool holds_only_numbers(std::string_view text, char separator) {
  const std::vector<Record> rows = first_rows(text, separator);
  return std::ranges::any_of(rows, has_number) && std::ranges::all_of(rows, [](const Record& row) {
           return !has_number(row) || std::ranges::all_of(row.cells, resembles_number);
         });
}

// In "0,5 12 3", or among mixed spaces and tabs, a run of numbers must not pass for a label.
char find_separator(std::string_view text) {
  const char separator = likeliest_separator(text);
  const bool spaced = holds_only_numbers(text, blanks) && !holds_only_numbers(text, separator) &&
                      std::ranges::count_if(first_rows(text, blanks), has_number) >=
                          std::ranges::count_if(first_rows(text, separator), has_number);
  return spaced ? blanks : separator;
}

// The commonest number of cells, and of those the greatest.
std::size_t usual_width(Rows rows) {
  std::map<std::size_t, int> votes;
  for (const Record& row : rows) votes[row.cells.size()] += has_number(row) ? 1 : 0;
  const auto rank = [](auto vote) { return std::pair(vote.second, vote.first); };
  return std::ranges::max_element(votes, {}, rank)->first;
}

struct Kinds {
  std::vector<std::size_t> numbers, texts;
};

Kinds column_kinds(Rows rows, std::size_t width) {
  std::vector<int> filled(width), numbers(width), dates(width);
  for (const Record& row : rows) {
    if (!has_number(row)) continue;
    for (std::size_t i = 0; i < std::min(width, row.cells.size()); ++i) {
      filled[i] += row.cells[i].empty() ? 0 : 1;
      numbers[i] += resembles_number(row.cells[i]) ? 1 : 0;
      dates[i] += !row.cells[i].empty() && is_digit(row.cells[i][0]) ? 1 : 0;
    }
  }
  Kinds kinds;
  for (std::size_t i = 0; i < width; ++i) {
    if (filled[i] > 0) (2 * numbers[i] >= filled[i] ? kinds.numbers : kinds.texts).push_back(i);
  }
  // Names make better labels than dates and times do.
  std::stable_partition(kinds.texts.begin(), kinds.texts.end(),
                        [&](auto i) { return dates[i] < filled[i]; });
  return kinds;
}

// Of the rows above the first number, the header is the first that spans the table and is no
// title. Any row after it is data, however bad.
const Record* find_header(Rows above, const FileShape& shape) {
  const Record* header = nullptr;
  for (const Record& row : above) {
    const bool spans = shape.separator == blanks
                           ? row.cells.size() == shape.width
                           : row.cells.size() >= std::min<std::size_t>(shape.width, 2);
    const bool replaces =
        header == nullptr || row.after_gap || header->cells.size() < row.cells.size() ||
        (shape.width == 1 && header->cells[0].find(' ') != std::string_view::npos);
    if (spans && replaces) header = &row;
  }
  return header;
}

std::vector<std::size_t> columns_named(const Record& row, std::string_view name) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (same_but_for_case(cell_text(row.cells[i]), trimmed(name))) found.push_back(i);
  }
  return found;
}

std::string column_list(const std::vector<std::size_t>& columns, const Record* header) {
  std::vector<std::string> names;
  for (const std::size_t i : columns) {
    if (names.size() == columns_to_name) {
      names.emplace_back("...");
      break;
    }
    const bool named = header != nullptr && !header->cell(i).empty();
    names.push_back(named ? fmt::format("{} {}", i + 1, cited(header->cell(i)))
                          : std::to_string(i + 1));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::optional<std::size_t> column_numbered(std::string_view column, std::size_t width) {
  const Wide number = all_digits(column) ? read_magnitude(column)->value : 0;
  if (number < 1 || number > width) return std::nullopt;
  return static_cast<std::size_t>(number - 1);
}

std::size_t chosen_column(const TextFile& file, const std::string& column, const Record* header,
                          const Kinds& kinds, std::size_t width) {
  if (const auto numbered = column_numbered(column, width)) return *numbered;
  const auto found =
      header != nullptr ? columns_named(*header, column) : std::vector<std::size_t>{};
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    file.refuse(header->line,
                fmt::format("several columns are named {}; give --column a number: {}",
                            cited(column), column_list(found, nullptr)));
  }
  file.refuse(fmt::format("no column {}{}; give --column one of {}", cited(column),
                          header != nullptr ? "" : ", and no header",
                          column_list(kinds.numbers, header)));
}

[[noreturn]] void refuse_several(const TextFile& file, const FileShape& shape, const Record* header,
                                 const Kinds& kinds, u64 line) {
  const bool headless = header == nullptr;
  file.refuse(
      line,
      fmt::format("several columns hold numbers; choose with --column: {}{}",
                  column_list(kinds.numbers, header),
                  !headless ? ""
                  : shape.separator == ','
                      ? " (or, for a plain list, write one number a line, with no comma in it)"
                      : " (or, for a plain list, write one number a line)"));
}

std::string without_digits(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, is_digit);
  return letters;
}

// Refuses a header that may be the first row of data, spoilt.
void check_header(const TextFile& file, const FileShape& shape, const Record& header,
                  const Record& below) {
  const std::string_view name = header.cell(shape.value_column);
  bool in_series = false;  // item1 above item2
  if (shape.label_column) {
    const std::string_view label = header.cell(*shape.label_column);
    in_series = std::ranges::any_of(label, is_digit) &&
                without_digits(label) == without_digits(below.cell(*shape.label_column));
  }
  if (in_series || resembles_bad_number(name)) {
    file.refuse(header.line,
                fmt::format("{} is not a number; correct it, or if this line is a header or title, "
                            "start it with '# '",
                            name.empty() ? "an empty cell" : cited(name)));
  }
}

}  // namespace

FileShape find_shape(const TextFile& file, std::string_view text,
                     const std::optional<std::string>& column) {
  FileShape shape{.separator = find_separator(text), .label_column = std::nullopt};
  const std::vector<Record> rows = first_rows(text, shape.separator);
  if (rows.empty()) file.refuse("no numbers; it is empty, or holds only comments");
  shape.width = usual_width(rows);
  const Kinds kinds = column_kinds(rows, shape.width);
  if (kinds.numbers.empty()) {
    const Record& row = rows[rows.size() > 1 ? 1 : 0];
    file.refuse(row.line, fmt::format("{} is not a number, and no column holds numbers; write them "
                                      "bare, like 12.5",
                                      cited(row.cells.back())));
  }

  auto first = std::ranges::find_if(rows, [&](const Record& row) {
    return std::ranges::any_of(kinds.numbers,
                               [&](auto i) { return resembles_number(row.cell(i)); });
  });
  const Record* header = find_header({rows.begin(), first}, shape);
  const bool by_name = column && !column_numbered(*column, shape.width);
  // A header of numbers, such as years, shows only when --column names one.
  if (by_name && header == nullptr && first + 1 != rows.end() &&
      !columns_named(*first, *column).empty()) {
    header = &*first++;
  }
  shape.first_line = header != nullptr ? header->line + 1 : first->line;
  if (header != nullptr) shape.width = std::max(shape.width, header->cells.size());

  shape.list = !column && header == nullptr && first + 1 == rows.end() && kinds.numbers.size() > 1;
  if (shape.list) return shape;
  if (!column && kinds.numbers.size() > 1) refuse_several(file, shape, header, kinds, first->line);
  shape.value_column =
      column ? chosen_column(file, *column, header, kinds, shape.width) : kinds.numbers[0];
  const auto label =
      std::ranges::find_if(kinds.texts, [&](auto i) { return i != shape.value_column; });
  if (label != kinds.texts.end()) shape.label_column = *label;

  // With no header, "name," just above the data is a row that lacks its number.
  const bool lacks_number =
      header == nullptr && first != rows.begin() && (first - 1)->padded && !first->after_gap;
  if (lacks_number) check_header(file, shape, *(first - 1), *first);
  if (header != nullptr && !by_name) check_header(file, shape, *header, *first);
  return shape;
}

}  // namespace rngcount
