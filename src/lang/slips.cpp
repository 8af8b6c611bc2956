#include "lang/slips.hpp"

#include "support/ascii.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

// The value of a decimal integer literal. Hexadecimal is how to say that bits are meant.
std::optional<u64> decimal(const Token& token) {
  return parsed<u64>(token.text.substr(0, token.text.find_first_of("uUlL")));
}

bool compares(const Token& token) {
  constexpr auto comparisons = names("<", "<=", ">", ">=", "==", "!=");
  return is_one_of(token.text, comparisons);
}

// Whether operands and operators take turns, as they do in code and do not in words.
bool reads_as_code(std::span<const Token> tokens) {
  constexpr auto prefixes = names("(", "-", "+", "~", "!");
  bool after_operand = false;
  for (std::size_t k = 0; tokens[k].kind != Token::Kind::end; ++k) {
    const std::string_view text = tokens[k].text;
    if (tokens[k].kind != Token::Kind::symbol) {
      if (after_operand) return false;
      after_operand = !find_type({text});
    } else if (text == ")" || text == "]" || text == ";") {
      after_operand =
          text != ";" ? k > 0 && !find_type({tokens[k - 1].text}) : tokens[k + 1].text.empty();
    } else if (text == "." || (!after_operand && !is_one_of(text, prefixes))) {
      return false;
    } else {
      after_operand = false;
    }
  }
  return after_operand;
}

}  // namespace

void refuse_power(const Cursor& cursor, const Scope& scope) {
  const u64 base = decimal(cursor.peek(-1)).value_or(0);
  const bool negative = cursor.peek(1).text == "-";
  const Token& exponent = cursor.peek(negative ? 2 : 1);
  const auto size = decimal(exponent);
  if ((base != 2 && base != 10) || (!size && !scope.is_define(exponent.text))) return;
  // `w >> 2 ^ 5` and `w % 2 ^ 1` mean what they say.
  const std::string_view before = cursor.peek(-2).text;
  if (before == ">>" || before == "<<" || (before == "%" && size == u64{1})) return;

  const char* const sign = negative ? "-" : "";
  const std::string rewrite = !size        ? fmt::format("pow({}, {}{})", base, sign, exponent.text)
                              : base == 10 ? fmt::format("1e{}{}", sign, *size)
                              : negative || *size >= 63
                                  ? fmt::format("0x1p{}{}", sign, *size)
                                  : fmt::format("(1{} << {})", *size >= 31 ? "ll" : "", *size);
  cursor.fail(
      cursor.peek(),
      fmt::format("'^' is exclusive or; for a power write {}, or for bits write {} as {:#x}",
                  rewrite, base, base));
}

void refuse_foreign_operator(const Cursor& cursor) {
  const Token& token = cursor.peek();
  if (token.text == "=") cursor.fail(token, "'=' is an assignment; to compare, write '=='");
  if (token.text == "**") cursor.fail(token, "C has no '**'; for a power write pow(a, b)");
  if (token.text == "++" || token.text == "--" || token.text.ends_with('=')) {
    cursor.fail(token,
                fmt::format("'{}' would change a variable; declare a new one instead", token.text));
  }
}

void refuse_floor_division(const Cursor& cursor, const Scope& scope) {
  const std::string_view gap = trimmed(cursor.peek().gap);
  if (!gap.starts_with("//")) return;
  std::vector<Token> tokens;
  try {
    tokens = tokenize({cursor.passage.option, gap.substr(2, gap.find('\n') - 2)});
  } catch (const UsageError&) {
    return;  // No code has these characters.
  }
  if (!reads_as_code(tokens)) return;

  // A note is told from code by its unknown words, unless it holds the only comparison there is.
  const bool known = std::ranges::all_of(tokens, [&](const Token& token) {
    return token.kind != Token::Kind::name || scope.is_known(token.text);
  });
  if (known ||
      (std::ranges::any_of(tokens, compares) && std::ranges::none_of(cursor.tokens(), compares))) {
    cursor.passage.fail(
        gap, "'//' starts a comment in C; to divide write '/', or for a note write /* ... */");
  }
}

void refuse_real_operand(const Cursor& cursor, const Token& symbol) {
  const char* const remedy = symbol.text == "^" ? "it is exclusive or; for a power write pow(a, b)"
                             : symbol.text == "%" ? "for floats write fmod(a, b)"
                                                  : "cast to one, or use the word w";
  cursor.fail(symbol, fmt::format("'{}' needs integers: {}", symbol.text, remedy));
}

}  // namespace rngcount
