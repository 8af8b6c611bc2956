#include "support/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "support/ascii.hpp"
#include "support/write_all.hpp"

namespace rngcount {
namespace {

// Whether `word` is `name` with one typing error. Names with different meanings often differ by
// little, as logb and log do, or __fadd_rz and __fadd_rn. So only those errors count that seldom
// give another real name.
bool is_typo_of(std::string_view word, std::string_view name) {
  const auto [in_word, in_name] = std::ranges::mismatch(word, name, {}, lower_case, lower_case);
  const auto at = static_cast<std::size_t>(in_word - word.begin());
  const std::string_view typed = word.substr(at), meant = name.substr(at);
  const auto same_after = [&](std::size_t in_typed, std::size_t in_meant) {
    return in_typed <= typed.size() && in_meant <= meant.size() &&
           same_but_for_case(typed.substr(in_typed), meant.substr(in_meant));
  };
  if (same_after(0, 0)) return true;
  if (word.size() < 3) return false;
  const bool swapped = same_after(2, 2) &&
                       same_but_for_case(typed.substr(0, 1), meant.substr(1, 1)) &&
                       same_but_for_case(typed.substr(1, 1), meant.substr(0, 1));
  if (swapped) return true;
  if (at == 0 || !is_letter(name[0])) return false;
  const bool dropped = same_after(0, 1) && !is_digit(meant[0]);
  const bool doubled = same_after(1, 0) && typed[0] == word[at - 1];
  const bool inside =
      typed.size() > 2 && is_letter(typed[0]) && !meant.empty() && is_letter(meant[0]);
  const bool stray = inside && (same_after(1, 1) || (same_after(1, 0) && name.size() >= 8));
  return dropped || doubled || stray || (typed == "s" && meant.empty());
}

}  // namespace

std::string grouped(u64 number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string quantity(u64 number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::optional<std::string_view> nearest_name(std::string_view word,
                                             std::span<const std::string_view> known) {
  auto found =
      std::ranges::find_if(known, [&](auto name) { return same_but_for_case(word, name); });
  if (found == known.end())
    found = std::ranges::find_if(known, [&](auto name) { return is_typo_of(word, name); });
  return found == known.end() ? std::nullopt : std::optional(*found);
}

std::string with_plain_lines(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\r') != text.npos) boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

void warn(std::string_view message) {
  // A failure is ignored, since there is nowhere left to report it.
  write_all(STDERR_FILENO, fmt::format("rngcount: {}\n", message));
}

}  // namespace rngcount
