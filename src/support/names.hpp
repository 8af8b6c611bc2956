// The spellings of enumerations. Each declares a `names_of(Enum)` that lists its names in order.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace rngcount {

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> names(Text... text) {
  return {text...};
}

template <class Enum>
constexpr std::string_view name(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::optional<Enum> named(std::string_view text) {
  const auto all = names_of(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == text) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<Enum> every() {
  std::vector<Enum> values(names_of(Enum{}).size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <class Enum>
std::vector<std::string_view> names_of_each(const std::vector<Enum>& values) {
  std::vector<std::string_view> all;
  all.reserve(values.size());
  for (const Enum value : values) all.push_back(name(value));
  return all;
}

}  // namespace rngcount
