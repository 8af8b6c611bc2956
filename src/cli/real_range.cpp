// Ranges of real numbers, such as 0.2f..0.5f:0.1f, which -D takes.
#include <fmt/format.h>

#include <boost/multiprecision/cpp_int.hpp>

#include "cli/numbers.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

namespace mp = boost::multiprecision;
using BigInt = mp::number<mp::cpp_int_backend<>, mp::et_off>;

constexpr int max_exponent = 400;  // beyond any double's
constexpr std::size_t longest_literal = 1000;

// The number digits * 10^exponent.
struct Exact {
  BigInt digits = 0;
  int exponent = 0;

  BigInt digits_at(int lower) const { return digits * pow(BigInt(10), exponent - lower); }

  Exact operator*(const Exact& by) const { return {digits * by.digits, exponent + by.exponent}; }
  Exact operator+(const Exact& other) const {
    const int lower = std::min(exponent, other.exponent);
    return {digits_at(lower) + other.digits_at(lower), lower};
  }
  bool operator<=(const Exact& other) const {
    return (other + Exact{-digits, exponent}).digits >= 0;
  }
};

bool is_hex(const Given& number) { return number.text.find_first_of("xX") != number.text.npos; }

bool is_float(const Given& number) {
  return !is_hex(number) && (number.text.ends_with('f') || number.text.ends_with('F'));
}

// The text of a number without its sign and its suffix.
std::string_view bare(const Given& number) {
  std::string_view text = number.text;
  if (is_float(number)) text.remove_suffix(1);
  return text.substr(text.starts_with('-') ? 1 : 0);
}

Exact read_exact(const Given& number) {
  const std::string_view text = bare(number);
  if (is_hex(number) || !read_magnitude(text)) {
    number.refuse("not a decimal number; write it like -2, 0.25 or 1e-7f");
  }
  Exact value;
  const std::size_t e = text.find_first_of("eE");
  if (e != text.npos) {
    const Given power{"-D exponent", text.substr(text[e + 1] == '+' ? e + 2 : e + 1)};
    value.exponent = static_cast<int>(read_whole(power, {-max_exponent, max_exponent}));
  }
  for (std::size_t i = 0; i < std::min(e, text.size()); ++i) {
    if (!is_digit(text[i])) continue;
    value.digits *= 10;
    value.digits += text[i] - '0';
    if (i > text.find('.')) --value.exponent;
  }
  if (number.text.starts_with('-')) value.digits = -value.digits;
  return value;
}

// The result always has a point or an exponent, so that C takes it for a real: 3.0, 0.25, 2.5e-7.
std::string spelling(const Exact& value) {
  if (value.digits == 0) return "0.0";
  if (value.digits < 0) return '-' + spelling({-value.digits, value.exponent});
  std::string digits = value.digits.str();
  const int power = value.exponent + static_cast<int>(digits.size()) - 1;  // of the first digit
  digits.erase(digits.find_last_not_of('0') + 1);
  if (power < -4 || power > 15) {
    return fmt::format("{}{}{}e{}", digits[0], digits.size() > 1 ? "." : "", digits.substr(1),
                       power);
  }
  if (power < 0) return fmt::format("0.{:0>{}}{}", "", -power - 1, digits);
  const auto point = static_cast<std::size_t>(power) + 1;
  digits.resize(std::max(digits.size(), point + 1), '0');
  return digits.insert(point, 1, '.');
}

}  // namespace

bool is_real_range(const Given& range) {
  const auto is_real = [](const Given& number, Wide largest_whole) {
    const auto size = is_hex(number) ? std::nullopt : read_magnitude(bare(number));
    if (!size) return false;
    const bool spelt_as_real = number.text.find_first_of(".eE") != number.text.npos;
    return is_float(number) || !size->whole || (spelt_as_real && size->value > largest_whole);
  };
  const RangeText text = split_range(range);
  constexpr Wide largest_long = std::numeric_limits<i64>::max();
  return is_real(text.first, largest_long) || is_real(text.last, largest_long) ||
         (text.stride && is_real(*text.stride, wide_cap));
}

std::vector<std::string> real_literals(const Given& range, std::size_t most) {
  if (range.text.find("...") != range.text.npos) {
    range.refuse("three dots have two readings; write each end in full, like 0.5 or 2.0");
  }
  const RangeText text = split_range(range);
  if (!text.stride) range.refuse("a real range needs a step, like 0.2..0.5:0.1 or 1e-7..1e-3:x10");
  const Exact first = read_exact(text.first), last = read_exact(text.last);
  const Exact stride = read_exact(*text.stride);
  const bool floats = is_float(text.first);
  const bool plain_factor = text.multiplies && !is_float(*text.stride);
  if (is_float(text.last) != floats || (is_float(*text.stride) != floats && !plain_factor)) {
    range.refuse("the suffixes differ; put f after both ends and the step, or after none");
  }
  if (!(first <= last)) range.refuse("a range goes upwards; put the smaller end first");
  if (!text.multiplies && stride.digits <= 0) range.refuse("the step of a range must be above 0");
  if (text.multiplies && (first.digits <= 0 || stride <= Exact{1, 0})) {
    range.refuse("a range that multiplies needs a start above 0 and a factor above 1");
  }

  std::vector<std::string> literals;
  for (Exact value = first; value <= last && literals.size() < most;
       value = text.multiplies ? value * stride : value + stride) {
    literals.push_back(spelling(value) + (floats ? "f" : ""));
    if (literals.back().size() > longest_literal) {
      range.refuse("its values would pass 1,000 digits; use rounder numbers, or give a list");
    }
  }
  return literals;
}

}  // namespace rngcount
