// C's number literals.
#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include "lang/lexer.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

struct Literal {
  const Passage& passage;
  std::string_view place;
  std::string_view digits;  // in lower case, without separators or the prefix of a base
  int base;

  [[noreturn]] void malformed() const {
    passage.fail(place, "expected a C number, such as 31, 7u, 0xff, 0.5f, 1e-9 or 0x1p-23f");
  }
};

template <class T>
Value real_value(const Literal& literal, std::string_view digits) {
  const auto format = literal.base == 16 ? std::chars_format::hex : std::chars_format::general;
  T value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, format);
  if (end != last || error == std::errc::invalid_argument) literal.malformed();
  if (error != std::errc{}) {
    literal.passage.fail(literal.place, sizeof(T) == 4
                                            ? "this is beyond the range of a float; drop the f"
                                            : "this is beyond the range of a double");
  }
  return value;
}

Value real_value(const Literal& literal) {
  std::string_view digits = literal.digits;
  if (literal.base == 2 || (literal.base == 16 && digits.find('p') == digits.npos)) {
    literal.malformed();
  }
  const bool is_float = digits.ends_with('f');
  if (is_float || digits.ends_with('l')) digits.remove_suffix(1);  // a GPU has no long double
  return is_float ? real_value<float>(literal, digits) : real_value<double>(literal, digits);
}

// The first type that holds the value. A decimal without a `u` is never unsigned.
Value integer_value(const Literal& literal) {
  u64 value = 0;
  const char* const last = literal.digits.data() + literal.digits.size();
  const auto [end, error] = std::from_chars(literal.digits.data(), last, value, literal.base);
  const std::string_view suffix(end, last - end);
  if (suffix == "f") literal.passage.fail(literal.place, "a float needs a point, as in 1.0f");
  constexpr auto suffixes = names("", "u", "l", "ll", "ul", "lu", "ull", "llu");
  if (error == std::errc::invalid_argument || std::ranges::count(suffixes, suffix) == 0) {
    literal.malformed();
  }
  const bool is_unsigned = suffix.find('u') != suffix.npos;
  const bool is_long = suffix.find('l') != suffix.npos;
  const bool may_be_unsigned = is_unsigned || literal.base != 10;
  if (error == std::errc{}) {
    if (!is_long && !is_unsigned && value <= std::numeric_limits<i32>::max())
      return {Type::i32, value};
    if (!is_long && may_be_unsigned && high_half(value) == 0) return {Type::u32, value};
    if (!is_unsigned && value <= std::numeric_limits<i64>::max()) return {Type::i64, value};
    if (may_be_unsigned) return {Type::u64, value};
    literal.passage.fail(literal.place, "this is too large for a long; add the suffix u");
  }
  literal.passage.fail(literal.place, "this does not fit in 64 bits; add .0 to make it a double");
}

}  // namespace

Value literal_value(const Passage& passage, const Token& token) {
  std::string text;
  for (const char c : token.text) {
    if (c != '\'') text += lower_case(c);
  }
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : 10;
  Literal literal{passage, token.place, std::string_view(text).substr(base == 10 ? 0 : 2), base};
  if (text.find_first_of(base == 16 ? ".p" : ".e") != text.npos) return real_value(literal);
  if (base == 10 && text[0] == '0') literal.base = 8;
  return integer_value(literal);
}

}  // namespace rngcount
