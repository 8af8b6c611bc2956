// The tokens of an expression, and errors that point at them.
#pragma once

#include <string_view>
#include <vector>

#include "graph/value.hpp"

namespace rngcount {

// The text of one option.
struct Passage {
  std::string_view option;  // "--where"
  std::string_view text;

  // Throws a UsageError that shows the line with a caret under `place`, a piece of `text`.
  [[noreturn]] void fail(std::string_view place, std::string_view message) const;
};

struct Token {
  enum class Kind : u8 { name, number, symbol, end };
  Kind kind = Kind::end;
  std::string_view text;   // what it means: `&&` for `and`, `log` for `std::log`
  std::string_view place;  // where it stands in the passage
  std::string_view gap;    // the blanks and comments before it
};

// In C++, a string or any character that the built-in language lacks is a symbol.
enum class Dialect { built_in, cpp };

// The last token is an `end`.
std::vector<Token> tokenize(const Passage& passage, Dialect dialect = Dialect::built_in);

// Throws a UsageError for a text of over 64 KiB.
void check_length(const Passage& passage);

bool is_identifier(std::string_view text);

// A number token's value, with the type that C gives it.
Value literal_value(const Passage& passage, const Token& token);

}  // namespace rngcount
