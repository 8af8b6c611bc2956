// Small pieces of wording that messages and reports share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/portable.hpp"

namespace rngcount {

// 1234567 as "1,234,567".
std::string grouped(u64 number);

// "1 draw", "1,000 draws".
std::string quantity(u64 number, std::string_view noun);

// The known name that `word` is probably a mistyping of, if there is one.
std::optional<std::string_view> nearest_name(std::string_view word,
                                             std::span<const std::string_view> known);

// The text of a file without a byte-order mark, and with a bare '\n' for each end of a line.
std::string with_plain_lines(std::string text);

// Prints "rngcount: MESSAGE" on standard error.
void warn(std::string_view message);

}  // namespace rngcount
