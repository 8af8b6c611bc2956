// An aligned table for people. Text stands on the left, and numbers line up on their points.
#include <algorithm>
#include <bit>

#include "report/encoder.hpp"
#include "report/human.hpp"
#include "report/stdout.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::size_t batch_records = 1000;
constexpr std::size_t gap = 2;
constexpr int double_digits = 6;

std::string shown_text(const Cell& cell, bool exact) {
  if (cell.is_null()) return "-";
  if (const auto* text = std::get_if<std::string>(&cell.value)) return printable(*text);
  if (const auto* x = std::get_if<bool>(&cell.value)) return *x ? "yes" : "no";
  if (const auto* x = std::get_if<u64>(&cell.value)) return grouped(*x);
  if (const auto* x = std::get_if<i64>(&cell.value)) {
    const auto bits = static_cast<u64>(*x);
    return *x < 0 ? '-' + grouped(0 - bits) : grouped(bits);
  }
  if (const auto* x = std::get_if<double>(&cell.value); x != nullptr && !exact) {
    return short_real(*x, double_digits);
  }
  std::string text;
  append_plain(text, cell);
  return text;
}

struct ShownCell {
  std::string text;
  std::size_t width = 0;
  std::size_t fraction = 0;  // columns from a number's point on
};

// Widths only ever grow, so a later record that is too wide shifts the table once.
struct TableColumn {
  std::string name;
  bool exact = false;
  bool has_text = false;
  std::size_t whole = 0, fraction = 0;
  std::size_t name_width = display_width(name);
  // The last double is remembered, since rounding is slow and long tables often repeat a value.
  std::optional<u64> last_double{};  // its bits
  ShownCell last_shown{};

  std::size_t width() const { return std::max(whole + fraction, name_width); }
};

class TableEncoder final : public Encoder {
 public:
  TableEncoder(const Names& columns, const TableStyle& style)
      : header_due_(style.header), header_when_empty_(style.header_when_empty) {
    for (const std::string& name : columns) {
      columns_.push_back({style.header ? printable(name) : "", name == style.exact_column});
    }
  }

  void record(std::span<const Cell* const> cells) override {
    for (std::size_t i = 0; i < cells.size(); ++i) hold(*cells[i], columns_[i]);
    if (held_.size() >= batch_records * columns_.size()) release();
  }

  void chart(double fraction) override { bars_.push_back(fraction); }

  void release() override {
    if (held_.empty()) return;
    print_header();
    std::size_t room = bars_.empty() ? 0 : terminal_width() - 1;
    for (const TableColumn& column : columns_) room -= std::min(room, column.width() + gap);
    const ShownCell* shown = held_.data();
    for (std::size_t record = 0; record < held_.size() / columns_.size(); ++record) {
      start_line();
      for (const TableColumn& column : columns_) place(*shown++, column);
      if (room != 0) line_ += bar(bars_[record], room);
      end_line();
    }
    held_.clear();
    bars_.clear();
  }

  void finish(const Record&) override {
    release();
    if (header_when_empty_) print_header();
  }

 private:
  void hold(const Cell& cell, TableColumn& column) {
    const auto* x = std::get_if<double>(&cell.value);
    if (x == nullptr) return held_.push_back(measure(cell, column));
    const auto bits = std::bit_cast<u64>(*x);
    if (column.last_double != bits) column.last_shown = measure(cell, column);
    column.last_double = bits;
    held_.push_back(column.last_shown);
  }

  static ShownCell measure(const Cell& cell, TableColumn& column) {
    ShownCell shown{shown_text(cell, column.exact), 0, 0};
    shown.width = cell.is_text() ? display_width(shown.text) : shown.text.size();
    if (cell.is_text() || std::holds_alternative<bool>(cell.value)) {
      column.has_text = true;
    } else {
      const auto point =
          std::ranges::find_if(shown.text, [](char c) { return c == '.' || c == 'e'; });
      shown.fraction = static_cast<std::size_t>(shown.text.end() - point);
    }
    column.whole = std::max(column.whole, shown.width - shown.fraction);
    column.fraction = std::max(column.fraction, shown.fraction);
    return shown;
  }

  void print_header() {
    if (!header_due_) return;
    header_due_ = false;
    start_line();
    for (const TableColumn& column : columns_)
      place({column.name, column.name_width, column.fraction}, column);
    end_line();
  }

  // A line starts as spaces, and the cells are written over them.
  void start_line() {
    std::size_t width = 0;
    for (const TableColumn& column : columns_) width += column.width() + gap;
    line_.assign(width, ' ');
    placed_ = 0;
  }

  void place(const ShownCell& shown, const TableColumn& column) {
    const std::size_t spare = column.width() - shown.width;
    const std::size_t after = column.has_text ? spare : column.fraction - shown.fraction;
    if (shown.text.size() > shown.width) line_.append(shown.text.size() - shown.width, ' ');
    std::ranges::copy(shown.text, line_.data() + placed_ + (spare - after));
    placed_ += spare + shown.text.size() + gap;
  }

  void end_line() {
    line_.erase(line_.find_last_not_of(' ') + 1);
    line_ += '\n';
    print(line_);
  }

  std::vector<TableColumn> columns_;
  std::vector<ShownCell> held_;
  std::vector<double> bars_;
  std::string line_;
  std::size_t placed_ = 0;  // how many bytes of `line_` the cells so far have taken
  bool header_due_, header_when_empty_;
};

}  // namespace

std::unique_ptr<Encoder> table_encoder(const Names& columns, const TableStyle& style) {
  return std::make_unique<TableEncoder>(columns, style);
}

}  // namespace rngcount
