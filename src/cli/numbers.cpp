#include "cli/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "support/ascii.hpp"

namespace rngcount {
namespace {

std::string limit_text(Wide limit) {
  const auto bits = static_cast<u64>(limit);
  const bool all_ones = limit >= 0xFFFFFF && (bits & (bits + 1)) == 0;
  return all_ones ? fmt::format("2^{}-1", std::popcount(bits)) : fmt::format("{}", limit);
}

[[noreturn]] void refuse_thousands(const Given& given, char mark, std::string_view otherwise) {
  std::string number(given.text);
  std::ranges::replace(number, mark, '_');
  given.refuse(fmt::format("write {} if these are thousands separators{}", number, otherwise));
}

Wide read_term(const Given& given, std::string_view text) {
  const auto number = read_magnitude(text);
  if (!number) {
    given.refuse("not a whole number; write it like 1000, 1_000, 2.5e9, 2^40 or 0xff");
  }
  if (!number->whole) given.refuse("a fraction, where a whole number is needed");
  return number->value;
}

Wide read_unsigned(const Given& given, std::string_view text) {
  const std::size_t caret = text.find('^');
  if (caret == text.npos) return read_term(given, text);

  const std::string_view rest = text.substr(caret + 1);
  const std::size_t sign = rest.find_first_of("+-");
  const Wide power =
      capped_power(read_term(given, text.substr(0, caret)), read_term(given, rest.substr(0, sign)));
  if (sign == rest.npos) return power;
  const Wide term = read_term(given, rest.substr(sign + 1));
  if (power == wide_cap || term == wide_cap) return wide_cap;
  return rest[sign] == '+' ? power + term : power - term;
}

// Whether a comma between these items can only be a thousands separator, as in 1,000.
bool splits_thousands(std::string_view before, std::string_view after) {
  constexpr std::string_view digits = "0123456789";
  const std::string_view lead = before.substr(before.find_last_not_of(digits) + 1);
  const std::string_view group = after.substr(0, after.find_first_not_of(digits));
  return !lead.empty() && lead.size() <= 3 && lead[0] != '0' && group.size() == 3 &&
         group[0] == '0';
}

}  // namespace

Wide read_whole(const Given& given, const Limits& limits) {
  const std::string_view text = trimmed(given.text);
  for (const char mark : {',', '.'}) {
    if (is_grouped(text, mark)) refuse_thousands(given, mark, "; the value is one whole number");
  }
  const bool negative = text.starts_with('-');
  if (negative && text.find_first_of("+-", text.find('^')) != text.npos) {
    given.refuse("a negative power takes no further term; write the number out");
  }
  const Wide value = (negative ? -1 : 1) * read_unsigned(given, text.substr(negative ? 1 : 0));
  if (value < limits.least || value > limits.most) {
    given.refuse(fmt::format("too {}; give {} to {}", value > limits.most ? "large" : "small",
                             limit_text(limits.least), limit_text(limits.most)));
  }
  return value;
}

double read_real(const Given& given) {
  std::string_view text = trimmed(given.text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) {
    given.refuse("not a number; write it like -2, 0.25 or 1e-6");
  }
  if (error != std::errc{} || !std::isfinite(value)) {
    given.refuse("give a finite number within the range of a double");
  }
  return value;
}

std::vector<Wide> Progression::values() const {
  std::vector<Wide> all = {first};
  for (Wide i = 1; i < count; ++i) all.push_back(all.back() * factor + addend);
  return all;
}

RangeText split_range(const Given& given) {
  const std::size_t dots = given.text.find("..");
  const std::vector<std::string_view> rest = split(given.text.substr(dots + 2), ':');
  if (dots == 0 || rest.front().empty() || rest.back().empty() || rest.size() > 2) {
    given.refuse("write a range like 1..100, 0..1000:50 or 1e6..1e12:x10");
  }
  RangeText range{given.part(given.text.substr(0, dots)), given.part(rest[0]), std::nullopt};
  if (rest.size() == 1) return range;
  range.multiplies = lower_case(rest[1][0]) == 'x';
  range.stride = given.part(rest[1].substr(range.multiplies ? 1 : 0));
  return range;
}

Progression read_progression(const Given& given, const Limits& limits) {
  if (given.text.find("..") == given.text.npos) return {.first = read_whole(given, limits)};
  const RangeText text = split_range(given);
  Progression range{.first = read_whole(text.first, limits)};
  const Wide last = read_whole(text.last, limits);
  if (last < range.first) given.refuse("a range goes upwards; put the smaller end first");

  const Wide stride = text.stride ? read_unsigned(given, text.stride->text) : 1;
  if (!text.multiplies) {
    range.addend = stride;
    if (range.addend < 1) given.refuse("the step of a range must be at least 1");
    range.count = (last - range.first) / range.addend + 1;
    return range;
  }
  range.factor = stride;
  if (range.factor < 2 || range.first < 1) {
    given.refuse("a range that multiplies needs a start of at least 1 and a factor of at least 2");
  }
  for (Wide value = range.first; value <= last / range.factor; value *= range.factor) ++range.count;
  return range;
}

std::vector<Given> number_items(const Given& list, bool strict) {
  std::vector<Given> items = list.items();
  if (strict && is_grouped(trimmed(list.text), ',')) {
    std::string repeated = ", or";
    for (const Given& item : items) {
      repeated += fmt::format(" {} {}", list.option, read_whole(item));
    }
    refuse_thousands(list, ',', repeated + " for a list");
  }
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (splits_thousands(items[i - 1].text, items[i].text)) {
      list.refuse("commas separate the values of a list; leave out thousands separators");
    }
  }
  return items;
}

}  // namespace rngcount
