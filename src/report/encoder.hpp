// The formats behind Writer.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "report/record.hpp"

namespace rngcount {

// An encoder prints nothing before its first record or `finish`.
class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual void record(std::span<const Cell* const> cells) = 0;
  virtual void finish(const Record& summary) = 0;

  // Gives the next record a bar, from 0 to 1, if the format draws them.
  virtual void chart(double /*fraction*/) {}

  // Prints any records that the encoder has held back to align them.
  virtual void release() {}
};

using Names = std::vector<std::string>;

enum class LineFormat { csv, tsv, bare };

// An empty `header` prints no line.
std::unique_ptr<Encoder> delimited_encoder(LineFormat format, const Names& header);
std::unique_ptr<Encoder> json_encoder(std::string_view command, const Names& columns);

struct TableStyle {
  bool header = true;
  bool header_when_empty = true;
  std::string exact_column;  // its doubles keep every digit
};
std::unique_ptr<Encoder> table_encoder(const Names& columns, const TableStyle& style);

// Appends a cell for programs to read. A real gets the fewest digits that read back the same, text
// is left as it is, and null adds nothing.
void append_plain(std::string& out, const Cell& cell);

}  // namespace rngcount
