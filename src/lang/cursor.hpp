// The parser's place among the tokens.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "lang/lexer.hpp"

namespace rngcount {

class Cursor {
 public:
  explicit Cursor(const Passage& text, Dialect dialect = Dialect::built_in)
      : passage(text), tokens_(tokenize(text, dialect)) {}

  const Passage& passage;

  // The token `ahead` places on, or back if that is negative; past either end, the `end` token.
  const Token& peek(int ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  std::span<const Token> tokens() const { return tokens_; }
  bool at_end() const { return peek().kind == Token::Kind::end; }
  const Token& next() { return tokens_[at_end() ? at_ : at_++]; }

  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    ++at_;
    return true;
  }

  // The text from `first` to the last token taken.
  std::string_view since(const Token& first) const {
    const std::string_view last = peek(-1).place;
    return {first.place.data(), last.data() + last.size()};
  }

  [[noreturn]] void fail(const Token& token, std::string_view message) const {
    passage.fail(token.place, message);
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(peek(), at_end() ? fmt::format("expected {}, but the text ends", what)
                          : fmt::format("expected {}, but found '{}'", what, peek().place));
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
  }

 private:
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
};

}  // namespace rngcount
