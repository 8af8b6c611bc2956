// Records to standard output, in the format that the user chose and in bounded memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "report/output.hpp"
#include "report/record.hpp"

namespace rngcount {

class Encoder;

class Writer {
 public:
  // `fields` lists every field that a record may have, in order. `result_field` is what -q prints,
  // and `text_fields` are the columns of the text table (all, if empty). Nothing is printed yet.
  // Throws a UsageError if --fields names an unknown field, or if two fields have the same name.
  Writer(const OutputOptions& options, std::string_view command, std::vector<std::string> fields,
         std::string result_field, std::vector<std::string> text_fields);

  // If records were written but `finish` was never reached, closes the output validly; a JSON
  // summary is then {"error": true}.
  ~Writer();

  // Whether the output is for people alone: text, with no --fields, -q or --no-header. A command
  // may then print sentences round the table (after `flush`), or instead of it.
  bool prose() const { return prose_; }

  // A field that the record lacks is null. In prose, `bar` is drawn as that part of the columns
  // that the terminal has left; either every record has one, or none.
  void write(const Record& record, std::optional<double> bar = std::nullopt);

  // Shows every record so far. A text table takes its widths from the records that it has by then.
  void flush();

  // Ends and flushes the output. Only JSON holds the summary. With no records there is still a
  // header, except in prose, where nothing is printed.
  void finish(const Record& summary = {});

 private:
  bool prose_;
  bool open_ = false;
  std::vector<std::string> columns_;
  std::vector<std::size_t> places_;  // where each column stood in the last record
  std::vector<const Cell*> cells_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace rngcount
