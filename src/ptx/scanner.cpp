#include "ptx/scanner.hpp"

#include <algorithm>
#include <bit>

#include "support/ascii.hpp"
#include "support/error.hpp"
#include "support/printable.hpp"

namespace rngcount::ptx {
namespace {

constexpr int deepest_operand = 16;

bool is_word(char c) { return is_name_character(c) || c == '$' || c == '%' || c == '.'; }

std::size_t word_length(std::string_view text) {
  const bool is_decimal = is_digit(text[0]) && (text.size() < 2 || !is_letter(text[1]));
  std::size_t length = 0;
  while (length < text.size()) {
    const bool is_sign = is_decimal && length > 0 && lower_case(text[length - 1]) == 'e' &&
                         (text[length] == '+' || text[length] == '-');
    const bool is_scope = text.substr(length).starts_with("::");
    if (!is_word(text[length]) && !is_sign && !is_scope) break;
    length += is_scope ? 2 : 1;
  }
  return length;
}

}  // namespace

Scanner::Scanner(std::string_view text, std::string_view file_name)
    : rest_(text), file_name_(file_name) {
  advance();
}

void Scanner::skip_blanks() {
  while (true) {
    std::size_t length = rest_.find_first_not_of(" \t\r\n");
    if (rest_.starts_with("//rngcount.")) {
      length = 2;  // It is a mark.
    } else if (rest_.starts_with("//")) {
      length = rest_.find('\n');
      if (rest_.starts_with("// begin inline asm")) in_inline_asm_ = true;
      if (rest_.starts_with("// end inline asm")) in_inline_asm_ = false;
    } else if (rest_.starts_with("/*")) {
      length = std::min(rest_.find("*/", 2), rest_.size()) + 2;
    }
    const std::string_view blanks = rest_.substr(0, length);
    if (blanks.empty()) return;
    line_ += std::ranges::count(blanks, '\n');
    rest_.remove_prefix(blanks.size());
  }
}

void Scanner::advance() {
  skip_blanks();
  token_ = rest_.substr(0, rest_.empty()       ? 0
                           : is_word(rest_[0]) ? word_length(rest_)
                           : rest_[0] == '"'   ? quoted_length(rest_)
                                               : 1);
  rest_.remove_prefix(token_.size());
}

std::string_view Scanner::next() {
  if (token_.empty()) expected("more");
  const std::string_view taken = token_;
  advance();
  return taken;
}

bool Scanner::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) expected(fmt::format("'{}'", token));
}

void Scanner::expected(std::string_view what) const {
  throw UsageError("{}:{}: expected {} in this PTX, but {}; make it with nvcc -ptx", file_name_,
                   line_, what,
                   token_.empty() ? "it ends" : "found '" + printable(token_.substr(0, 40)) + "'");
}

void Scanner::skip_line() {
  for (const u64 line = line_; line_ == line && !token_.empty();) advance();
}

std::string_view Scanner::until_semicolon() {
  if (token_ == ";") return {};
  const std::string_view skipped = rest_.substr(0, rest_.find(';'));
  const std::string_view text(token_.data(), token_.size() + skipped.size());
  line_ += std::ranges::count(skipped, '\n');
  rest_.remove_prefix(skipped.size());
  advance();
  return text;
}

void Scanner::skip_group() {
  expect("{");
  for (u64 depth = 1; depth != 0;) {
    const std::string_view token = next();
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
  }
}

u64 Scanner::whole_number() {
  const Operand value = number(false);
  if (value.kind != Operand::Kind::integer) expected("a whole number");
  return value.number;
}

Operand Scanner::number(bool negative) {
  using enum Operand::Kind;
  std::string_view text = token_;
  const char prefix = text.size() > 2 && text[0] == '0' ? lower_case(text[1]) : ' ';
  Operand::Kind kind = prefix == 'f' ? real_bits : prefix == 'd' ? real : integer;
  if (kind == integer && text.ends_with('U')) text.remove_suffix(1);
  std::optional<u64> bits = is_letter(prefix) ? parsed<u64>(text.substr(2), prefix == 'b' ? 2 : 16)
                                              : parsed<u64>(text, text.starts_with('0') ? 8 : 10);
  if (const auto decimal = bits ? std::nullopt : parsed<double>(text)) {
    kind = real;
    bits = std::bit_cast<u64>(*decimal);
  }
  if (!bits) expected("a number");
  advance();
  if (negative) bits = kind == integer ? 0 - *bits : *bits ^ u64 { 1 } << (kind == real ? 63 : 31);
  return {kind, *bits};
}

Operand Scanner::operand(int depth) {
  if (depth > deepest_operand) expected("less nesting");
  Operand result;
  const bool negated = accept("!"), negative = accept("-");
  if (const std::size_t bracket = std::string_view("{([").find(token_);
      bracket != std::string_view::npos && token_.size() == 1) {
    const std::string_view closer = std::string_view("})]").substr(bracket, 1);
    result.kind = next() == "[" ? Operand::Kind::address : Operand::Kind::list;
    while (!accept(closer)) {
      if (!result.items.empty()) expect(",");
      result.items.push_back(operand(depth + 1));
    }
  } else if (negative || (!token_.empty() && is_digit(token_[0]))) {
    result = number(negative);
  } else if (!token_.empty() && is_word(token_[0])) {
    result.name = next();
    if (result.name == "generic" && accept("(")) {
      result.name = next();
      expect(")");
    }
  } else {
    expected("an operand");
  }
  result.negated = negated;
  if (accept("+") || token_ == "-") result.offset = number(accept("-")).number;
  if (!accept("|")) return result;
  return {.kind = Operand::Kind::list, .items = {std::move(result), operand(depth + 1)}};
}

}  // namespace rngcount::ptx
