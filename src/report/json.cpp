// One JSON object, streamed with a record on each line.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/encoder.hpp"
#include "report/stdout.hpp"

namespace rngcount {
namespace {

void append_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    const bool ascii_only = output_is_terminal();
    out += nlohmann::json(text).dump(-1, ' ', ascii_only, nlohmann::json::error_handler_t::replace);
  }
}

bool needs_quotes(const Cell& cell) {
  if (const auto* x = std::get_if<float>(&cell.value)) return !std::isfinite(*x);
  if (const auto* x = std::get_if<double>(&cell.value)) return !std::isfinite(*x);
  return std::holds_alternative<Decimal>(cell.value);
}

void append_value(std::string& out, const Cell& cell) {
  if (cell.is_null()) {
    out += "null";
  } else if (const auto* text = std::get_if<std::string>(&cell.value)) {
    append_string(out, *text);
  } else {
    const bool quote = needs_quotes(cell);
    if (quote) out += '"';
    append_plain(out, cell);
    if (quote) out += '"';
  }
}

std::string key_text(std::string_view name, bool first) {
  std::string key = first ? "" : ",";
  append_string(key, name);
  return key + ':';
}

void append_object(std::string& out, const Record& record) {
  out += '{';
  for (const auto& [name, cell] : record.cells) {
    out += key_text(name, out.ends_with('{'));
    append_value(out, cell);
  }
  for (const Record::Table& table : record.tables) {
    out += key_text(table.name, out.ends_with('{')) + '[';
    for (const Record& each : table.records) {
      out += out.ends_with('[') ? "\n" : ",\n";
      append_object(out, each);
    }
    out += "\n]";
  }
  out += '}';
}

class JsonEncoder final : public Encoder {
 public:
  JsonEncoder(std::string_view command, const Names& columns)
      : text_(R"({"schema":1,"version":")" RNGCOUNT_VERSION R"(","command":)") {
    append_string(text_, command);
    text_ += R"(,"results":[)";
    for (const std::string& name : columns) keys_.push_back(key_text(name, keys_.empty()));
  }

  void record(std::span<const Cell* const> cells) override {
    text_ += any_records_ ? ",\n{" : "\n{";
    any_records_ = true;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text_ += keys_[i];
      append_value(text_, *cells[i]);
    }
    text_ += '}';
    print(text_);
    text_.clear();
  }

  void finish(const Record& summary) override {
    if (any_records_) text_ += '\n';
    text_ += R"(],"summary":)";
    append_object(text_, summary);
    print(text_ + "}\n");
  }

 private:
  std::string text_;  // the opening waits here for the first record
  Names keys_;
  bool any_records_ = false;
};

}  // namespace

std::unique_ptr<Encoder> json_encoder(std::string_view command, const Names& columns) {
  return std::make_unique<JsonEncoder>(command, columns);
}

}  // namespace rngcount
