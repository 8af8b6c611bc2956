#include "gpu/constant_doubles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace rngcount::gpu {

std::string with_doubles_in_constant_memory(std::string_view source) {
  constexpr std::size_t most_doubles = 2048;
  constexpr std::string_view opening = "ops::from_bits<double>(0x";
  std::vector<std::string_view> literals;
  std::string text;
  for (std::size_t at = 0; (at = source.find(opening)) != std::string_view::npos;) {
    at += opening.size() - 2;
    const std::string_view literal = source.substr(at, source.find(')', at) - at);
    text += source.substr(0, at);
    source.remove_prefix(at);
    const auto index =
        static_cast<std::size_t>(std::ranges::find(literals, literal) - literals.begin());
    if (literal == "0x0ul" || literal.ends_with("00000000ul") || index == most_doubles) continue;
    if (index == literals.size()) literals.push_back(literal);
    text += fmt::format("doubles[{}]", index);
    source.remove_prefix(literal.size());
  }
  text += source;
  if (literals.empty()) return text;
  return fmt::format("__constant__ unsigned long doubles[] = {{{}}};\n{}",
                     fmt::join(literals, ", "), text);
}

}  // namespace rngcount::gpu
