// A result as named values, before any format is chosen.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "support/portable.hpp"

namespace rngcount {

// A number that identifies something, such as a seed. It is never grouped in thousands, and JSON
// holds it as a string, because jq and JavaScript round integers above 2^53.
struct Decimal {
  u64 value = 0;

  bool operator==(const Decimal&) const = default;
};

struct Cell {
  std::variant<std::monostate, bool, i64, u64, float, double, std::string, Decimal> value;

  Cell() = default;
  Cell(std::nullopt_t) {}
  Cell(bool x) : value(x) {}
  Cell(std::signed_integral auto x) : value(static_cast<i64>(x)) {}
  Cell(std::unsigned_integral auto x) : value(static_cast<u64>(x)) {}
  Cell(float x) : value(x) {}
  Cell(double x) : value(x) {}
  Cell(Decimal x) : value(x) {}
  Cell(std::string text) : value(std::move(text)) {}
  Cell(std::string_view text) : value(std::string(text)) {}
  Cell(const char* text) : value(std::string(text)) {}
  template <class T>
  Cell(const std::optional<T>& x) : Cell(x ? Cell(*x) : Cell()) {}

  bool is_null() const { return std::holds_alternative<std::monostate>(value); }
  bool is_text() const { return std::holds_alternative<std::string>(value); }
  bool operator==(const Cell&) const = default;
};

struct Record {
  std::vector<std::pair<std::string, Cell>> cells;

  // A summary may also hold tables, after its cells.
  struct Table {
    std::string name;
    std::vector<Record> records;
  };
  std::vector<Table> tables{};

  Record& add(std::string_view name, Cell cell) {
    cells.emplace_back(name, std::move(cell));
    return *this;
  }

  // Keeps the memory, for a loop that writes many records.
  void clear() { cells.clear(); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto& cell : cells) all.push_back(cell.first);
    return all;
  }
};

}  // namespace rngcount
