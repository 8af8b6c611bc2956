// The tokens of PTX, and the operands that they make up.
#pragma once

#include "ptx/module.hpp"

namespace rngcount::ptx {

// A token is a word, a string in its quotes, or one other character. A word may hold dots.
class Scanner {
 public:
  Scanner(std::string_view text, std::string_view file_name);

  // It is empty at the end.
  std::string_view peek() const { return token_; }
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  [[noreturn]] void expected(std::string_view what) const;

  u64 line() const { return line_; }
  void skip_line();

  // Whether the next token is between the comments with which nvcc marks inline assembly.
  bool in_inline_asm() const { return in_inline_asm_; }

  // Takes the text up to the next `;`, without making tokens of it.
  std::string_view until_semicolon();

  // Takes a group in braces, which starts at the next token.
  void skip_group();

  u64 whole_number();

  // Names are left as names.
  Operand operand(int depth = 0);

 private:
  void advance();
  void skip_blanks();
  Operand number(bool negative);

  std::string_view rest_, token_, file_name_;
  u64 line_ = 1;
  bool in_inline_asm_ = false;
};

}  // namespace rngcount::ptx
