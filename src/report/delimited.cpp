// CSV, TSV and the bare lines of -q.
#include <algorithm>
#include <charconv>

#include "report/encoder.hpp"
#include "report/human.hpp"
#include "report/stdout.hpp"

namespace rngcount {
namespace {

// Whether the text is a number such as "-3" or "-1e-7f", as the value of a -D constant may be.
bool is_negative_literal(std::string_view text) {
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  const auto length = static_cast<std::size_t>(end - text.data());
  return length > 0 && text.find_first_not_of("fFlLuU", length) == text.npos;
}

bool reads_as_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start != text.npos && std::string_view("=+-@").find(text[start]) != text.npos &&
         !is_negative_literal(text);
}

void append_csv(std::string& out, std::string_view text, bool guard) {
  const bool quote = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; });
  if (quote) out += '"';
  if (guard) out += '\'';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  if (quote) out += '"';
}

void append_tsv(std::string& out, std::string_view text, bool guard) {
  if (guard) out += '\'';
  for (const char c : text) {
    switch (c) {
      case '\t': out += "\\t"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\\': out += "\\\\"; break;
      default: out += c;
    }
  }
}

class DelimitedEncoder final : public Encoder {
 public:
  DelimitedEncoder(LineFormat format, const Names& header) : format_(format) {
    for (const std::string& name : header) {
      append_text(name);
      line_ += &name == &header.back() ? '\n' : separator();
    }
  }

  void record(std::span<const Cell* const> cells) override {
    for (const Cell* cell : cells) {
      if (const auto* text = std::get_if<std::string>(&cell->value)) {
        append_text(*text);
      } else {
        append_plain(line_, *cell);
      }
      line_ += separator();
    }
    line_.back() = '\n';
    print_line_so_far();
  }

  void finish(const Record&) override { print_line_so_far(); }

 private:
  char separator() const { return format_ == LineFormat::csv ? ',' : '\t'; }

  void append_text(std::string_view text) {
    if (format_ == LineFormat::bare) {
      line_ += printable(text);
      return;
    }
    const auto append = format_ == LineFormat::csv ? append_csv : append_tsv;
    if (output_is_terminal()) {
      append(line_, printable(text), reads_as_formula(text));
    } else {
      // A spreadsheet strips the quotes from a TSV cell, and would run what they hold.
      const bool quoted = format_ == LineFormat::tsv && text.starts_with('"');
      append(line_, text, reads_as_formula(text.substr(quoted ? 1 : 0)));
    }
  }

  void print_line_so_far() {
    print(line_);
    line_.clear();
  }

  LineFormat format_;
  std::string line_;  // the header waits here for the first record
};

}  // namespace

std::unique_ptr<Encoder> delimited_encoder(LineFormat format, const Names& header) {
  return std::make_unique<DelimitedEncoder>(format, header);
}

}  // namespace rngcount
