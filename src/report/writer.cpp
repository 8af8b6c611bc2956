#include "report/writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/encoder.hpp"
#include "report/stdout.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

const std::string* first_repeated(const Names& names) {
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) return &*name;
  }
  return nullptr;
}

void check_fields(const Names& chosen, const Names& fields, std::string_view command) {
  if (const std::string* twice = first_repeated(fields)) {
    throw UsageError("{} already has an output field '{}'; give that -D constant another name",
                     command, *twice);
  }
  if (const std::string* twice = first_repeated(chosen)) {
    throw UsageError("--fields names '{}' twice; name it once", *twice);
  }
  for (const std::string& field : chosen) {
    if (std::ranges::find(fields, field) != fields.end()) continue;
    const std::vector<std::string_view> known(fields.begin(), fields.end());
    const auto nearest = nearest_name(field, known);
    throw UsageError("--fields: {} has no field '{}'; {}its fields are {}", command, field,
                     nearest ? fmt::format("did you mean '{}'? All ", *nearest) : "",
                     fmt::join(fields, ","));
  }
}

// Records nearly always have their fields in the same order, so `place` is tried before a search.
const Cell* find_cell(const Record& record, const std::string& name, std::size_t& place) {
  static const Cell null;
  if (place >= record.cells.size() || record.cells[place].first != name) {
    const auto found = std::ranges::find(record.cells, name, &std::pair<std::string, Cell>::first);
    if (found == record.cells.end()) return &null;
    place = static_cast<std::size_t>(found - record.cells.begin());
  }
  return &record.cells[place].second;
}

}  // namespace

Writer::Writer(const OutputOptions& options, std::string_view command,
               std::vector<std::string> fields, std::string result_field,
               std::vector<std::string> text_fields)
    : prose_(options.is_prose()) {
  check_fields(options.fields, fields, command);
  const bool bare = options.quiet || options.format == Format::raw;
  if (bare) {
    columns_ = {result_field};
  } else if (!options.fields.empty()) {
    columns_ = options.fields;
  } else {
    const bool brief = options.format == Format::text && !text_fields.empty();
    columns_ = std::move(brief ? text_fields : fields);
  }
  places_.resize(columns_.size());
  cells_.resize(columns_.size());

  if (bare) {
    encoder_ = delimited_encoder(LineFormat::bare, {});
  } else if (options.format == Format::text) {
    encoder_ = table_encoder(columns_, {options.header, !prose_, std::move(result_field)});
  } else if (options.format == Format::json) {
    encoder_ = json_encoder(command, columns_);
  } else {
    encoder_ = delimited_encoder(options.format == Format::csv ? LineFormat::csv : LineFormat::tsv,
                                 options.header ? columns_ : Names{});
  }
}

Writer::~Writer() {
  if (!open_) return;
  try {
    finish(Record().add("error", true));
  } catch (const std::exception&) {
    // The error that is unwinding is the one to report.
  }
}

void Writer::write(const Record& record, std::optional<double> bar) {
  open_ = true;
  if (bar && prose_) encoder_->chart(*bar);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    cells_[i] = find_cell(record, columns_[i], places_[i]);
  }
  encoder_->record(cells_);
}

void Writer::flush() {
  encoder_->release();
  flush_output();
}

void Writer::finish(const Record& summary) {
  open_ = false;
  encoder_->finish(summary);
  flush_output();
}

}  // namespace rngcount
