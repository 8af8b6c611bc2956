// Numbers from a file: a list, or one column of a CSV or TSV file. The path "-" is standard input.
// `column` is a header name in any letter case, or a number from 1. Bad contents or a bad path
// are a UsageError that names the line; an error while reading is a Failure.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/graph.hpp"
#include "input/text_file.hpp"

namespace rngcount {

// It is never empty.
struct Column {
  std::vector<double> values;
  std::vector<std::string> labels;  // one for each value, or none if no column holds text
  std::vector<u64> lines;           // where each value stands, from 1
};

Column read_column(const TextFile& file, const std::optional<std::string>& column);

// Finite, none negative, and not all zero.
Column read_weights(const TextFile& file, const std::optional<std::string>& column);

// Integers are read exactly and reals are rounded once. A value outside the type is refused.
std::shared_ptr<const Table> read_table(const std::string& name, Type type, const TextFile& file,
                                        const std::optional<std::string>& column);

inline Column read_column(const std::string& path, const std::optional<std::string>& column) {
  return read_column(load_text_file(path), column);
}

inline Column read_weights(const std::string& path, const std::optional<std::string>& column) {
  return read_weights(load_text_file(path), column);
}

inline std::shared_ptr<const Table> read_table(const std::string& name, Type type,
                                               const std::string& path,
                                               const std::optional<std::string>& column) {
  return read_table(name, type, load_text_file(path), column);
}

}  // namespace rngcount
