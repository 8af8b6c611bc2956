#include "input/column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "input/entries.hpp"
#include "input/numerals.hpp"
#include "input/whole.hpp"

namespace rngcount {
namespace {

template <class T>
T real_entry(const Entries& entries, std::size_t i) {
  const std::optional<T> value = to_real<T>(entries.spelling(i));
  if (!value) {
    entries.refuse(
        i, fmt::format("is outside the range of a {}; rescale the column", name(Value(T{}).type)));
  }
  return *value;
}

template <class T>
T whole_entry(const Entries& entries, std::size_t i, Type type) {
  const std::string spelling = entries.spelling(i);
  const bool negative = spelling.starts_with('-');
  const auto number = read_magnitude(std::string_view(spelling).substr(negative ? 1 : 0));
  if (!number || !number->whole) {
    entries.refuse(i, fmt::format("is not a whole number, as a table of {} needs; round it, or "
                                  "read the table as double",
                                  name(type)));
  }
  const Wide value = negative ? -number->value : number->value;
  const T least = std::numeric_limits<T>::min();
  const T most = type == Type::boolean ? 1 : std::numeric_limits<T>::max();
  if (value < least || value > most) {
    entries.refuse(i, fmt::format("is outside the range of {}, {} to {}; choose a wider type",
                                  name(type), least, most));
  }
  return static_cast<T>(value);
}

Column column_of(const Entries& entries) {
  std::vector<double> values(entries.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = real_entry<double>(entries, i);
  return {std::move(values), entries.labels(), entries.lines()};
}

}  // namespace

Column read_column(const TextFile& file, const std::optional<std::string>& column) {
  return column_of(Entries(file, column));
}

Column read_weights(const TextFile& file, const std::optional<std::string>& column) {
  const Entries entries(file, column);
  Column weights = column_of(entries);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!std::isfinite(weights.values[i])) entries.refuse(i, "is not finite, as a weight must be");
    if (weights.values[i] < 0) entries.refuse(i, "is negative; a weight must be 0 or more");
  }
  if (std::ranges::max(weights.values) == 0) {
    file.refuse(
        weights.lines.front(),
        fmt::format("every weight from here to line {} is zero; at least one must be positive",
                    weights.lines.back()));
  }
  return weights;
}

std::shared_ptr<const Table> read_table(const std::string& name, Type type, const TextFile& file,
                                        const std::optional<std::string>& column) {
  const Entries entries(file, column);
  std::vector<u64> bits(entries.size());
  with_type(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < bits.size(); ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        bits[i] = Value(real_entry<T>(entries, i)).bits;
      } else {
        bits[i] = Value(whole_entry<T>(entries, i, type)).bits;
      }
    }
  });
  return std::make_shared<const Table>(Table{name, type, std::move(bits)});
}

}  // namespace rngcount
