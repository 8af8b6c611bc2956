#include "input/whole.hpp"

#include <algorithm>

#include "support/ascii.hpp"

namespace rngcount {
namespace {

int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return is_letter(c) ? lower_case(c) - 'a' + 10 : 36;
}

// Digits, with single underscores between them.
std::optional<Wide> read_digits(std::string_view text, int base) {
  if (text.empty() || text.front() == '_' || text.back() == '_' || text.find("__") != text.npos) {
    return std::nullopt;
  }
  Wide value = 0;
  for (const char c : text) {
    if (c == '_') continue;
    if (digit_value(c) >= base) return std::nullopt;
    value = std::min(value * base + digit_value(c), wide_cap);
  }
  return value;
}

std::optional<Wide> read_exponent(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto size = read_digits(text, 10);
  return size && negative ? -*size : size;
}

}  // namespace

Wide capped_power(Wide base, Wide exponent) {
  Wide power = 1;
  // By the 101st factor, any base but 0 and 1 has reached the cap.
  for (Wide i = std::min<Wide>(exponent, 101); i > 0; --i) power = capped_product(power, base);
  return power;
}

std::optional<Magnitude> read_magnitude(std::string_view text) {
  const bool hex = same_but_for_case(text.substr(0, 2), "0x");
  if (const auto plain = read_digits(text.substr(hex ? 2 : 0), hex ? 16 : 10)) {
    return Magnitude{*plain};
  }

  const std::size_t e = text.find_first_of("eE");
  const auto exponent = e == text.npos ? 0 : read_exponent(text.substr(e + 1));
  const std::string_view mantissa = text.substr(0, e);
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  const std::string_view before = mantissa.substr(0, point);
  const std::string_view after = mantissa.substr(std::min(point + 1, mantissa.size()));
  if (!exponent || (before.empty() && after.empty()) ||
      (!before.empty() && !read_digits(before, 10)) || (!after.empty() && !all_digits(after))) {
    return std::nullopt;
  }

  // `place` is the power of ten that the next digit stands for.
  Wide place = *exponent + std::ranges::count_if(before, is_digit) - 1;
  Magnitude number;
  for (const char c : mantissa) {
    if (!is_digit(c)) continue;
    if (place-- >= 0) {
      number.value = std::min(number.value * 10 + digit_value(c), wide_cap);
    } else if (c != '0') {
      number.whole = false;
    }
  }
  number.value = capped_product(number.value, capped_power(10, place + 1));
  return number;
}

}  // namespace rngcount
