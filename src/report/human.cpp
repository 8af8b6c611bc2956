#include "report/human.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/ascii.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::string_view full_block = "█";

std::string repeated(std::string_view piece, std::size_t times) {
  // A bar often ends with one more piece, so room is reserved for that too.
  std::string text;
  text.reserve(piece.size() * (times + 1));
  text.resize(piece.size() * times);
  for (std::size_t i = 0; i < times; ++i) piece.copy(&text[i * piece.size()], piece.size());
  return text;
}

// A value below 10 gets one decimal, and a larger one gets none.
std::string measured(double x, std::string_view unit) {
  return x < 9.95 ? fmt::format("{:.1f} {}", x, unit) : fmt::format("{:.0f} {}", x, unit);
}

std::string two_units(double small_units, u64 per_large, std::string_view large,
                      std::string_view small) {
  const auto count = static_cast<u64>(std::round(small_units));
  return fmt::format("{} {} {:02} {}", count / per_large, large, count % per_large, small);
}

}  // namespace

std::string duration_text(double seconds) {
  constexpr double minute = 60, hour = 3600, day = 86400, year = 365.25 * day;
  if (!std::isfinite(seconds)) return "forever";
  seconds = std::max(seconds, 0.0);
  if (seconds < 999.5e-6) return measured(seconds * 1e6, "µs");
  if (seconds < 999.5e-3) return measured(seconds * 1e3, "ms");
  if (seconds < minute - 0.5) return measured(seconds, "s");
  if (seconds < hour - 0.5) return two_units(seconds, 60, "min", "s");
  if (seconds < day - minute / 2) return two_units(seconds / minute, 60, "h", "min");
  if (seconds < 2 * year) return two_units(seconds / hour, 24, "d", "h");
  return short_real(seconds / year, 2) + " years";
}

std::string rate_text(double per_second) {
  constexpr std::array prefixes = {"", " k", " M", " G", " T", " P", " E"};
  std::size_t prefix = 0;
  for (; std::isfinite(per_second) && per_second >= 999.5 && prefix + 1 < prefixes.size();
       ++prefix) {
    per_second /= 1000;
  }
  return fmt::format("{:.3g}{}", per_second, prefixes[prefix]);
}

std::string short_real(double x, int digits) {
  if (std::isnan(x)) return "nan";
  if (x < 0) return '-' + short_real(-x, digits);
  if (x >= std::pow(10.0, digits) - 0.5 && x < 1e15)
    return grouped(static_cast<u64>(std::round(x)));

  std::string text = fmt::format("{:.{}g}", x, digits);
  // A value below 1 is never shown as 1, since whether it reaches 1 is often the question.
  while (x < 1 && text == "1") text = fmt::format("{:.{}g}", x, ++digits);
  if (x < 999 || x >= 1e15) return text;
  const std::size_t point = std::min(text.find('.'), text.size());
  return grouped(std::stoul(text.substr(0, point))) + text.substr(point);
}

std::string one_in(double probability) {
  if (probability <= 0) return "never";
  if (probability >= 1) return "always";
  const double odds = 1 / probability;
  int digits = 3;
  while (digits < 17 && short_real(odds, digits) == "1") ++digits;
  return "1 in " + short_real(odds, digits);
}

std::string bar(double fraction, std::size_t width) {
  constexpr std::array partial = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(fraction > 0) || width == 0) return "";
  const double exact = std::min(fraction, 1.0) * static_cast<double>(width * 8);
  const auto eighths = static_cast<std::size_t>(std::max(std::round(exact), 1.0));
  return repeated(full_block, eighths / 8) + partial[eighths % 8];
}

std::string deviation_bar(double z) {
  constexpr std::size_t reach = 4;
  const double size = std::isnan(z) ? 0 : std::round(std::abs(z));
  const bool beyond = size > reach;
  const std::size_t marks = beyond ? reach - 1 : static_cast<std::size_t>(size);
  const std::string blocks = repeated(full_block, marks), empty(reach, ' ');
  const std::string padding = beyond ? (z < 0 ? "◀" : "▶") : std::string(reach - marks, ' ');
  return z < 0 ? padding + blocks + "│" + empty : empty + "│" + blocks + padding;
}

std::size_t display_width(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string beside(std::string_view label, std::string_view text, std::size_t column,
                   std::size_t width) {
  std::string lines, line = fmt::format("{:<{}}", label, column);
  for (bool first = true; !text.empty(); first = false) {
    // A word includes the spaces before it, which are dropped if it starts a new line.
    const std::size_t start = std::min(text.find_first_not_of(' '), text.size());
    std::string_view word = text.substr(0, text.find(' ', start));
    text.remove_prefix(word.size());
    if (!first && display_width(line) + display_width(word) > width) {
      lines += std::exchange(line, std::string(column, ' ')) + '\n';
      word.remove_prefix(start);
    }
    line += word;
  }
  return lines + line + '\n';
}

}  // namespace rngcount
