#include "input/numerals.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "input/records.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

// Returns std::errc::invalid_argument unless the whole text is a number.
template <class T>
std::errc parse(std::string_view text, T& value) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hex = same_but_for_case(text.substr(0, 2), "0x");
  if (hex) text.remove_prefix(2);
  if (text.starts_with('-')) return std::errc::invalid_argument;

  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  if (negative) value = -value;
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

bool is_c_number(std::string_view text) {
  double value = 0;
  return parse(text, value) != std::errc::invalid_argument;
}

// The minus sign, spaces and apostrophe of typeset text, as ASCII.
std::string plain_marks(std::string_view cell) {
  constexpr std::pair<std::string_view, char> marks[] = {
      {"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '}, {"\u2019", '\''}};
  std::string text;
  while (!cell.empty()) {
    const auto mark =
        std::ranges::find_if(marks, [&](auto m) { return cell.starts_with(m.first); });
    text += mark == std::end(marks) ? cell[0] : mark->second;
    cell.remove_prefix(mark == std::end(marks) ? 1 : mark->first.size());
  }
  return text;
}

// "about 5" or "ca. 0.5", but not "Run 1".
bool is_hedged_number(std::string_view cell) {
  constexpr std::string_view hedges[] = {"about", "around", "approx", "approx.",
                                         "ca.",   "over",   "under"};
  const std::size_t space = cell.find(' ');
  if (space == cell.npos || !resembles_number(cell.substr(space + 1))) return false;
  return cell.find('.', space) != cell.npos || is_one_of(cell.substr(0, space), hedges);
}

}  // namespace

std::optional<std::string> c_spelling(std::string_view cell, char decimal) {
  if (decimal == '.' && is_c_number(cell)) return std::string(cell);

  const std::string plain = plain_marks(cell);
  std::string_view text = trimmed(plain);
  std::string spelling(text.starts_with('-') ? 1 : 0, '-');
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool percent = text.ends_with('%');
  if (percent) text = trimmed(text.substr(0, text.size() - 1));

  const char other = decimal == '.' ? ',' : '.';
  const std::size_t point = std::min(text.find(decimal), text.size());
  std::string whole(text.substr(0, point));
  for (const char mark : {other, ' ', '\'', '_'}) {
    if (is_grouped(whole, mark)) std::erase(whole, mark);
  }
  if (whole.find(other) != whole.npos || whole.starts_with('-')) return std::nullopt;

  spelling += whole;
  if (point < text.size()) spelling.append(1, '.').append(text.substr(point + 1));
  if (percent) spelling += "e-2";
  return is_c_number(spelling) ? std::optional(spelling) : std::nullopt;
}

template <class T>
std::optional<T> to_real(std::string_view spelling) {
  T value = 0;
  if (parse(spelling, value) == std::errc{}) return value;
  // A double too small for a float rounds to zero, as it would in C.
  double wide = 0;
  if (parse(spelling, wide) == std::errc{} && std::abs(wide) < 1) return static_cast<T>(wide);
  return std::nullopt;
}

template std::optional<float> to_real(std::string_view);
template std::optional<double> to_real(std::string_view);

bool resembles_number(std::string_view cell) {
  if (c_spelling(cell, '.')) return true;
  if (std::ranges::none_of(cell, is_digit)) return false;
  constexpr std::string_view signs[] = {"$", "€", "£", "¥", "₹", "(", ")", "[", "]", "{", "}", "'"};
  for (const std::string_view sign : signs) {
    if (cell.starts_with(sign)) cell.remove_prefix(sign.size());
    if (cell.ends_with(sign)) cell.remove_suffix(sign.size());
  }
  return c_spelling(cell, '.') || c_spelling(cell, ',');
}

bool resembles_bad_number(std::string_view cell) {
  constexpr std::string_view gaps[] = {"",  "na", "n/a", "n.a.", "null", "none", "missing",
                                       "-", "--", "?",   ".",    "–",    "—"};
  if (is_one_of(cell, gaps)) return true;
  if (is_formula_error(cell) || is_hedged_number(cell)) return true;
  const bool full_width_digit = cell >= "\uFF10" && cell < "\uFF1A";
  if (full_width_digit) return true;

  const bool dated_name = cell.size() > 5 && all_digits(cell.substr(0, 4)) &&
                          (cell[4] == ' ' || cell[4] == '_') && is_letter(cell[5]);
  const std::size_t start = cell.find_first_not_of("+-.,<>~=$ ");
  if (start != cell.npos && is_digit(cell[start])) return !dated_name;

  std::string retyped(cell);
  std::ranges::replace_if(
      retyped, [](char c) { return c == 'O' || c == 'o' || c == 'l'; }, '0');
  return std::ranges::any_of(cell, is_digit) && resembles_number(retyped);
}

}  // namespace rngcount
