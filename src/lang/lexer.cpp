#include "lang/lexer.hpp"

#include <algorithm>
#include <string>

#include "support/ascii.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::string_view long_symbols[] = {
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
    "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "**"};
constexpr std::string_view short_symbols = "+-*/%&|^~!<>=?:;,.()[]{}";
constexpr std::pair<std::string_view, std::string_view> spelled_symbols[] = {
    {"and", "&&"}, {"or", "||"}, {"not", "!"}, {"xor", "^"}};

std::size_t word_length(std::string_view text) {
  return std::ranges::find_if_not(text, is_name_character) - text.begin();
}

// As in C, a number runs on through letters, so that a bad suffix is part of it.
std::size_t number_length(std::string_view text) {
  const char exponent = text.size() > 1 && lower_case(text[1]) == 'x' ? 'p' : 'e';
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_sign = (c == '+' || c == '-') && lower_case(text[length - 1]) == exponent;
    if (!is_name_character(c) && c != '.' && c != '\'' && !is_sign) break;
  }
  return length;
}

std::string_view after_blanks(const Passage& passage, std::string_view rest) {
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n\r\f\v"), rest.size()));
    if (rest.starts_with("//")) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == rest.npos) passage.fail(rest, "expected '*/' to close this comment");
      rest.remove_prefix(end + 2);
    } else {
      return rest;
    }
  }
}

Token name_at(std::string_view rest) {
  std::size_t start = 0;
  for (const std::string_view prefix : {"::", "cuda::", "std::"}) {
    if (rest.substr(start).starts_with(prefix)) start += prefix.size();
  }
  const std::string_view text = rest.substr(start, word_length(rest.substr(start)));
  const std::string_view place = rest.substr(0, start + text.size());
  for (const auto& [word, symbol] : spelled_symbols) {
    if (place == word) return {Token::Kind::symbol, symbol, place};
  }
  return {Token::Kind::name, text, place};
}

Token token_at(const Passage& passage, std::string_view rest, Dialect dialect) {
  const auto take = [&](Token::Kind kind, std::size_t length) {
    return Token{kind, rest.substr(0, length), rest.substr(0, length)};
  };
  if (rest.empty()) return take(Token::Kind::end, 0);
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return take(Token::Kind::number, number_length(rest));
  }
  if (is_name_character(rest[0]) || rest.starts_with("::")) {
    const Token token = name_at(rest);
    if (token.kind == Token::Kind::name && !is_identifier(token.text)) {
      if (dialect == Dialect::cpp) return take(Token::Kind::symbol, token.place.size());
      passage.fail(rest.substr(token.place.size() - token.text.size()), "expected a name");
    }
    return token;
  }
  for (const std::string_view symbol : long_symbols) {
    if (rest.starts_with(symbol)) return take(Token::Kind::symbol, symbol.size());
  }
  if (dialect == Dialect::cpp)
    return take(Token::Kind::symbol, rest[0] == '"' || rest[0] == '\'' ? quoted_length(rest) : 1);
  if (short_symbols.find(rest[0]) == short_symbols.npos) {
    passage.fail(rest, "expected a name, a number or a C operator, but this character is none");
  }
  return take(Token::Kind::symbol, 1);
}

// A space for each control character: an escape would move the text off its caret.
std::string blanked(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return shown;
}

}  // namespace

void Passage::fail(std::string_view place, std::string_view message) const {
  constexpr std::size_t context = 60;
  const std::size_t at = place.data() - text.data();
  std::string_view before = text.substr(0, at);
  std::string_view after = text.substr(at);
  before.remove_prefix(before.rfind('\n') + 1);
  after = after.substr(0, after.find('\n'));

  std::size_t cut = before.size() - std::min(before.size(), context);
  while (cut > 0 && continues_character(before[cut])) --cut;
  std::size_t kept = std::min(after.size(), context);
  while (kept < after.size() && continues_character(after[kept])) ++kept;

  const std::string lead = fmt::format("{}{}", cut > 0 ? "..." : "", blanked(before.substr(cut)));
  const std::size_t column = lead.size() - std::ranges::count_if(lead, continues_character);
  throw UsageError("{}: {}\n  {}{}{}\n  {}^", option, blanked(message), lead,
                   blanked(after.substr(0, kept)), kept < after.size() ? "..." : "",
                   std::string(column, ' '));
}

void check_length(const Passage& passage) {
  constexpr std::size_t max_text = 64 * 1024;
  if (passage.text.size() > max_text) {
    throw UsageError("{}: the text has {} bytes and the limit is 64 KiB; move data to a --table",
                     passage.option, grouped(passage.text.size()));
  }
}

std::vector<Token> tokenize(const Passage& passage, Dialect dialect) {
  std::vector<Token> tokens;
  std::string_view rest = passage.text;
  do {
    const char* const gap = rest.data();
    rest = after_blanks(passage, rest);
    tokens.emplace_back(token_at(passage, rest, dialect)).gap = {gap, rest.data()};
    rest.remove_prefix(tokens.back().place.size());
  } while (tokens.back().kind != Token::Kind::end);
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && word_length(text) == text.size();
}

}  // namespace rngcount
