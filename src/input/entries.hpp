// The one reader behind tables and weights: the cells of the chosen column, checked for form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/shape.hpp"

namespace rngcount {

// Its cells point into the file, which must outlive it. It is never empty.
class Entries {
 public:
  Entries(const TextFile& file, const std::optional<std::string>& column);

  std::size_t size() const { return cells_.size(); }
  const std::vector<u64>& lines() const { return lines_; }
  std::vector<std::string> labels() const;

  // Entry `i` as C would spell it. Refuses one that is not a number.
  std::string spelling(std::size_t i) const;

  // Throws the UsageError "FILE, line N: 'CELL' REASON".
  [[noreturn]] void refuse(std::size_t i, std::string_view reason) const;

 private:
  void add(std::string_view cell, u64 line);
  void read_list(const Record& row, char separator);
  void read_row(const Record& row, const FileShape& shape);
  void choose_decimal_mark(char separator);
  void drop_total(std::size_t i);

  const TextFile& file_;
  std::vector<std::string_view> cells_, labels_;
  std::vector<u64> lines_;
  std::optional<std::size_t> total_;  // the last row that calls itself a total
  char decimal_ = '.';
};

}  // namespace rngcount
