// Numbers as people and spreadsheets spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rngcount {

// The cell as C would spell it, if it is a number with `decimal` ('.' or ',') as its decimal mark.
// Thousands may be set off by the other mark, a space or an apostrophe, and 5% is 5e-2.
std::optional<std::string> c_spelling(std::string_view cell, char decimal);

// A C spelling rounded once to T, float or double. Nothing, if it lies outside T's range.
template <class T>
std::optional<T> to_real(std::string_view spelling);

// Whether the cell is meant as a number, even if signs such as $ or () keep it from being one.
bool resembles_number(std::string_view cell);

// Whether the cell is more likely a mistyped or missing number than the name of a column.
bool resembles_bad_number(std::string_view cell);

}  // namespace rngcount
