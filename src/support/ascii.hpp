// Tests on ASCII text. Unlike those of <cctype>, they never depend on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rngcount {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }
constexpr bool is_name_character(char c) { return is_digit(c) || is_letter(c) || c == '_'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Whether a byte of UTF-8 is not the first of its character.
constexpr bool continues_character(char c) { return (c & 0xC0) == 0x80; }

constexpr bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

constexpr bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

constexpr bool is_one_of(std::string_view text, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return same_but_for_case(text, word); });
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// The length of the quotation that starts the text, with its quotes. A backslash escapes one.
constexpr std::size_t quoted_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

// Whether the text is one number with `mark` between its thousands, such as 1,234,567.
constexpr bool is_grouped(std::string_view text, char mark) {
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

// The number that the whole text spells, as `std::from_chars` reads it.
template <class Number>
std::optional<Number> parsed(std::string_view text, auto... base) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

// The text, cut off between two characters if it is too long to quote in a message.
inline std::string abridged(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace rngcount
