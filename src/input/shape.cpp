#include "input/shape.hpp"

#include "input/numerals.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

constexpr std::size_t cells_to_inspect = 1 << 16, rows_to_inspect = 200;

using Rows = std::span<const CsvRecord>;
using Positions = std::vector<std::size_t>;

std::vector<CsvRecord> first_rows(std::string_view text, char separator) {
  CsvReader reader{text, separator, cells_to_inspect};
  std::vector<CsvRecord> rows;
  for (CsvRecord row; rows.size() < rows_to_inspect && reader.next(row);) {
    if (!row.comment) rows.push_back(row);
    if (rows.size() * row.cells.size() > 4 * cells_to_inspect) break;
  }
  return rows;
}

bool has_number(const CsvRecord& row) { return std::ranges::any_of(row.cells, is_number); }
bool ends_in_number(std::string_view text) { return is_number(text.substr(text.rfind(' ') + 1)); }
bool is_split(const CsvRecord& row) { return row.cells.size() > 1; }
bool is_number_list(const CsvRecord& row) {
  return is_split(row) && std::ranges::all_of(row.cells, is_number);
}
bool is_table_row(const CsvRecord& row) { return (is_split(row) || row.padded) && has_number(row); }
bool has_digit(const CsvRecord& row) { return std::ranges::any_of(row.cells[0], is_digit); }

// The separator is the first candidate that splits most of the rows that hold a digit. Rare
// candidates are tried first, since a file that uses them may well hold commas and spaces too.
char find_separator(std::string_view text) {
  const auto count = [&](char separator, auto test) {
    return std::ranges::count_if(first_rows(text, separator), test);
  };
  const auto half = count(no_separator, has_digit) / 2, spaced = count(blanks, is_number_list);
  for (const char separator : {'\t', ';', '|', ',', blanks}) {
    // Numbers with blanks between them, as in "0,5 12 3", must not be taken for one cell.
    if (spaced > half && spaced > count(separator, is_number_list)) continue;
    if (count(separator, is_table_row) > half) return separator;
    // In "a;$1,5" only the comma yields a number, but the semicolon is the separator.
    const auto splits = count(separator, is_split);
    const bool rare = separator == '\t' || separator == ';';
    if (rare && splits > half && splits >= count(',', is_split)) return separator;
  }
  return count(no_separator, has_number) > 0 ? no_separator : ',';
}

// The columns by what they hold. A doubtful column counts as text, but may be meant for numbers,
// since most of its cells are like "NA" or "12 kg".
struct Columns {
  std::size_t width = 0;  // that of the median row
  Positions numbers = {}, texts = {};
  std::set<std::size_t> doubtful = {};
};

// A word counts once, however often it stands in a column. So many different labels make a column
// text, whereas a repeated "unknown" among numbers does not.
Columns classify_columns(Rows rows) {
  std::vector<CsvRecord> data;
  std::ranges::copy_if(rows, std::back_inserter(data), has_number);
  std::ranges::sort(data, {}, [](const CsvRecord& row) { return row.cells.size(); });
  Columns columns{.width = data.empty() ? 0 : data[data.size() / 2].cells.size()};
  for (std::size_t i = 0; i < columns.width; ++i) {
    std::size_t numbers = 0, spoilt = 0;
    std::set<std::string_view> words;
    for (const CsvRecord& row : data) {
      if (row.cell(i).empty()) continue;
      if (is_number(row.cell(i))) {
        ++numbers;
      } else if (is_spoilt_number(row.cell(i))) {
        ++spoilt;
      } else {
        words.insert(row.cell(i));
      }
    }
    if (numbers > 0 && numbers >= words.size() + spoilt) {
      columns.numbers.push_back(i);
    } else if (spoilt + words.size() > 0) {
      columns.texts.push_back(i);
      if (numbers + spoilt >= words.size()) columns.doubtful.insert(i);
    }
  }
  return columns;
}

// A cell with one of these names surely belongs to a header, and is not a spoilt number.
constexpr std::string_view usual_names[] = {"weight", "weights", "w", "p", "count", "value"};
bool is_usual_name(std::string_view cell) { return is_one_of(cell, usual_names); }

// pandas calls an unnamed column 0, and people name columns by their years.
bool is_numeric_name(std::string_view cell) { return cell == "0" || is_year(cell); }

bool ends_in_value(const CsvRecord& row) {
  return is_split(row) && is_number(row.cells.back()) && !is_numeric_name(row.cells.back());
}

// The header is the first row above the numbers that is as wide as the table and is not a title.
// The rows after it are data, however bad they are. If there is none, the result has no cells.
CsvRecord find_header(Rows above, const FileShape& shape, std::size_t numeric_column) {
  CsvRecord header;
  bool title = true;
  for (const CsvRecord& row : above) {
    const std::size_t size = row.cells.size();
    if (size < shape.width || (size > shape.width && shape.separator == blanks)) continue;
    if (is_usual_name(row.cell(numeric_column))) return row;
    if (title || row.after_gap) header = row;
    title = size == 1 && header.cells[0].find(' ') != std::string_view::npos;
  }
  return header;
}

// R leaves out the name of its index. But a bare "w" above "0,5" or "1 2" is more likely a title.
bool lacks_index_name(const CsvRecord& header, const CsvRecord& below, const FileShape& shape) {
  const bool unclear = shape.separator == ',' || (shape.separator == blanks && !is_split(header));
  if (header.cells.size() + 1 != shape.width || (unclear && !header.quoted)) return false;
  return (!header.padded || below.padded) && (is_split(header) || is_number(below.cell(1))) &&
         (all_digits(below.cells[0]) || !is_number(below.cells[0]));
}

std::string column_list(const Positions& positions, const CsvRecord& header) {
  std::string list;
  for (const std::size_t i : positions) {
    if (list.size() > 200) return list + ", ...";
    list += fmt::format("{}{}", list.empty() ? "" : ", ", i + 1);
    if (!header.cell(i).empty()) list += " " + cited(header.cell(i));
  }
  return list;
}

// The columns that --column may mean. A position wins over a name.
Positions columns_called(const std::string& column, const CsvRecord& header, std::size_t width) {
  Positions named;
  for (std::size_t i = 0; i < width; ++i) {
    if (column == std::to_string(i + 1)) return {i};
    if (same_but_for_case(header.cell(i), trimmed(column))) named.push_back(i);
  }
  return named;
}

// The columns that may hold the entries. Labels usually come before their numbers, so a later
// column is a candidate too if it is doubtful, if it has a likelier name, or if it is named but
// empty while the numbers are in column 1, where they may be ids.
Positions columns_of_values(const Columns& columns, const CsvRecord& header, std::size_t width) {
  Positions found = columns.numbers;
  if (!header.cells.empty() && header.cells[0].empty()) std::erase(found, 0);  // the index
  if (found.size() != 1) return found;
  for (std::size_t i = found[0] + 1; i < width; ++i) {
    const bool likelier = is_usual_name(header.cell(i)) && !is_usual_name(header.cell(found[0]));
    const bool empty = found[0] == 0 && i >= columns.width;
    if (likelier || empty || columns.doubtful.contains(i)) found.push_back(i);
  }
  return found;
}

std::size_t choose_column(const TextFile& file, const std::optional<std::string>& column,
                          const Columns& columns, const CsvRecord& header, u64 line) {
  const std::size_t width = std::max(columns.width, header.cells.size());
  const Positions found =
      column ? columns_called(*column, header, width) : columns_of_values(columns, header, width);
  if (found.size() == 1) return found[0];
  const std::string choices = column_list(found.empty() ? columns.numbers : found, header);
  if (found.empty()) {
    file.refuse(line, "no column {}; choose with --column: {}",
                column ? cited(*column) : "but the index holds numbers", choices);
  }
  file.refuse(line, "several columns may be meant; choose with --column: {}{}", choices,
              header.cells.empty() ? " (or write one number a line, with no comma in it)" : "");
}

// Without a header, the first row may still be a title or a row of names.
void check_first_row(const TextFile& file, const FileShape& shape, const CsvRecord& row) {
  constexpr std::string_view captions[] = {"Table", "TABLE", "Figure", "Fig.", "Sheet"};
  const std::string_view label = row.cell(shape.label_column.value_or(shape.width));
  const bool spaced = shape.label_column && shape.separator == blanks;
  if (spaced && !row.quoted && std::ranges::count(captions, label) > 0) {
    file.refuse(row.line, "this may be a title; start it with '# ', or quote a label");
  }
  // In "Oslo 0,5", the label may have taken a part of the number.
  const bool split = shape.separator == ',' && ends_in_number(label);
  if (spaced || split || is_numeric_name(row.cell(shape.value_column))) {
    file.note(row.line, "there is no header, so this row is the first entry");
  }
}

}  // namespace

FileShape find_shape(const TextFile& file, const std::optional<std::string>& column) {
  if (file.array && column) file.refuse(whole_file, "an array has no columns; leave out --column");
  if (file.array) return {file.text.find(',') != file.text.npos ? ',' : blanks, true};
  FileShape shape{.separator = find_separator(file.text)};
  const std::vector<CsvRecord> rows = first_rows(file.text, shape.separator);
  if (rows.empty()) file.refuse(whole_file, "it is empty, or every line starts with # or //");
  const Columns columns = classify_columns(rows);
  shape.width = columns.width;
  auto first = std::ranges::find_if(rows, [&](const CsvRecord& row) {
    return std::ranges::any_of(columns.numbers, [&](auto i) { return is_number(row.cell(i)); });
  });
  if (first == rows.end()) {
    const CsvRecord& row = rows[rows.size() == 1 || is_spoilt_number(rows[0].cells.back()) ? 0 : 1];
    file.refuse(row.line,
                "{} is not a number, and no column holds numbers; write them like 12.5, and quote "
                "a label that starts with #",
                cited(row.cells.back()));
  }

  // "New York 5" above "Rome 3" is a row of data with one cell too many, not a header or a title.
  if (first != rows.begin() && !first->after_gap && ends_in_value(first[-1])) --first;
  CsvRecord header = find_header({rows.begin(), first}, shape, columns.numbers.back());
  const bool one_row = first + 1 == rows.end();
  if (header.cells.empty()) {
    const CsvRecord above = first == rows.begin() || first->after_gap ? CsvRecord() : first[-1];
    const bool named = column && columns_called(*column, *first, shape.width) !=
                                     columns_called(*column, {}, shape.width);
    const bool indexed = first->cells[0].empty() && is_numeric_name(first->cell(1));
    if (!one_row && (named || indexed)) {
      header = *first++;
    } else if (!one_row && lacks_index_name(above, *first, shape)) {
      header = above;
      header.cells.insert(header.cells.begin(), "");
      file.note(header.line, "the header is one name short, so column 1 is taken as an index");
    } else if (above.padded) {
      header = above;  // or a row that lacks its number, which is refused below
    }
  }
  const bool headed = !header.cells.empty();
  const u64 top = headed ? header.line : first->line;
  if (rows[0].line < top) file.note(rows[0].line, "skipped a title, " + cited(rows[0].cells[0]));
  shape.first_line = headed ? top + 1 : top;
  shape.width = std::max(shape.width, header.cells.size());
  shape.list = !column && !headed && one_row && columns.numbers.size() > 1;
  if (shape.list) return shape;

  shape.value_column = choose_column(file, column, columns, header, first->line);
  // Names make better labels than dates do.
  const auto is_dated = [&](std::size_t i) { return all_digits(first->cell(i).substr(0, 1)); };
  if (!columns.texts.empty()) shape.label_column = std::ranges::min(columns.texts, {}, is_dated);

  const std::string_view name = header.cell(shape.value_column);
  if (is_usual_name(name) || (column && same_but_for_case(name, *column))) return shape;
  const bool index = name.empty() && shape.value_column == 0 && shape.width > 1;
  const bool worded_number = name.find('.') != name.npos && ends_in_number(name);  // "about 0.5"
  if (headed && !index && !is_number(name) && (worded_number || is_spoilt_number(name))) {
    file.refuse(top, "{} is not a number; correct it, or start a header or title with '# '",
                name.empty() ? "an empty cell" : cited(name));
  }
  if (!headed) check_first_row(file, shape, *first);
  const bool rivals = shape.value_column + 1 < shape.width || !columns.doubtful.empty();
  const std::string chosen = column_list({shape.value_column}, header);
  if (headed) file.note(top, "this row is taken as the header, and column " + chosen + " is read");
  if (!headed && !column && rivals) file.note(top, "column " + chosen + " is read");
  return shape;
}

}  // namespace rngcount
