#include "lang/cpp_text.hpp"

#include "lang/slips.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

using enum Token::Kind;

constexpr auto statement_words = names("if", "else", "for", "while", "do", "switch", "try", "{");

bool is_among(std::string_view text, std::span<const std::string_view> words) {
  return std::ranges::count(words, text) != 0;
}

// The token before the k-th, or else the last, which is the end.
const Token& before(std::span<const Token> tokens, std::size_t k) {
  return tokens[std::min(k - 1, tokens.size() - 1)];
}

// It is spelled with names, `::`, blanks and angle brackets, and is no constant of the language.
bool is_type(const std::string& literal) {
  const auto is_allowed = [](char c) {
    return is_name_character(c) || c == ':' || c == ' ' || c == '<' || c == '>';
  };
  return !literal.empty() && !is_digit(literal[0]) && !find_constant(literal) &&
         std::ranges::all_of(literal, is_allowed);
}

// Whether a function that the language lacks is CUDA's, and not a mistyping of one that it has.
bool is_cudas(std::string_view function) {
  const std::vector<std::string> builtins = builtin_names(true);
  constexpr auto others =
      names("sincos", "sincospi", "frexp", "modf", "remquo", "ilogb", "logb", "erfcx", "rcbrt",
            "rhypot", "norm3d", "rnorm3d", "norm4d", "rnorm4d", "j0", "j1", "jn", "y0", "y1", "yn",
            "cyl_bessel_i0", "cyl_bessel_i1", "fdivide", "skipahead", "assert", "sizeof", "asm",
            "umin", "umax", "llabs", "labs");
  if (std::ranges::count(builtins, function) != 0) return false;
  if (is_among(function, others) ||
      (function.ends_with('f') && is_among(function.substr(0, function.size() - 1), others)))
    return true;
  constexpr auto draws = names("normal", "normal2", "normal4", "uniform4", "uniform2", "log_normal",
                               "poisson", "init", "discrete");
  if (function.starts_with("curand_") &&
      std::ranges::any_of(draws, [&](auto draw) { return function.substr(7).starts_with(draw); }))
    return true;
  return function == "curand4" || function.starts_with("__") || function.starts_with("make_");
}

std::optional<std::string_view> first_cpp_token(std::span<const Token> tokens,
                                                std::set<std::string_view>& declared) {
  constexpr auto changes =
      names("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--");
  constexpr auto cuda_names =
      names("threadIdx", "blockIdx", "blockDim", "gridDim", "float2", "float3", "float4", "double2",
            "uint4", "half2", "__half2", "struct", "using", "reinterpret_cast", "numeric_limits");
  bool may_be_skipped = false, starts_statement = true;
  for (std::size_t k = 0; tokens[k].kind != end; starts_statement = tokens[k++].text == ";") {
    const Token &token = tokens[k], &last = before(tokens, k), &following = tokens[k + 1];
    const std::string_view text = token.text;
    may_be_skipped = text != ";" && (may_be_skipped || text == "&&" || text == "||" || text == "?");
    if ((starts_statement && is_among(text, statement_words)) || is_among(text, cuda_names) ||
        text.starts_with("curandState") || text == "{")
      return text;
    const bool is_type_name = token.kind == name && (text == "auto" || find_type({text}));
    if (is_type_name && (following.text == "&" || following.text == "*")) return following.text;
    if (token.kind != name || find_type({text})) continue;
    const bool is_declaration =
        last.kind == name && (last.text == "auto" || find_type({last.text}));
    if (is_declaration && following.text != "=" && following.kind == symbol) return text;
    if (is_declaration || (last.text == "," && following.text == "=")) {
      declared.insert(text);
    } else if (declared.contains(text) &&
               (is_among(following.text, changes) || last.text == "++" || last.text == "--") &&
               (following.text != "=" || last.text == ";" || last.kind == end)) {
      return following.kind == symbol ? following.text : last.text;
    } else if (following.text == "(" && (is_cudas(text) || (find_draw(text) && may_be_skipped))) {
      return text;
    }
  }
  return std::nullopt;
}

void refuse_slips(const Passage& passage, const Scope& scope) {
  for (Cursor cursor(passage, Dialect::cpp); !cursor.at_end();) {
    if (cursor.peek().text == "^") refuse_power(cursor, scope);
    const Token& token = cursor.next();
    const auto orders = [](const Token& symbol) {
      return is_among(symbol.text, names("<", "<=", ">", ">="));
    };
    if (token.kind == number && orders(cursor.peek()) && cursor.peek(1).kind == name &&
        orders(cursor.peek(2)) && cursor.peek(3).kind == number &&
        cursor.peek().text[0] == cursor.peek(2).text[0])
      cursor.fail(
          cursor.peek(2),
          "C would compare the 0 or 1 of the first comparison; join two comparisons with &&");
    if (token.kind != symbol || token.text == ")" || token.text == "]")
      refuse_floor_division(cursor, scope);
  }
}

// The position of the first token after the last statement.
std::size_t last_expression(std::span<const Token> tokens) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
    const std::string_view text = tokens[k].text;
    depth += is_among(text, names("(", "[", "{"))   ? 1
             : is_among(text, names(")", "]", "}")) ? -1
                                                    : 0;
    if (depth == 0 &&
        (text == ";" || (text == "}" && is_among(tokens[start].text, statement_words))))
      start = k + 1;
  }
  return start;
}

CppText::Part part_of(const Passage& passage, CppText& whole, std::set<std::string_view>& seen) {
  const std::vector<Token> tokens = tokenize(passage, Dialect::cpp);
  const std::size_t split = last_expression(tokens);
  CppText::Part part{std::string(passage.option)};
  for (std::size_t k = 0; tokens[k].kind != end; ++k) {
    const Token &token = tokens[k], &last = before(tokens, k);
    std::string& text = k < split ? part.statements : part.expression;
    if (k + 2 < tokens.size() || token.text != ";") text.append(token.gap).append(token.place);
    // As in the built-in language, a draw needs no argument.
    const bool lacks_state = token.text == "(" && tokens[k + 1].text == ")" &&
                             last.text.starts_with("curand") &&
                             !last.text.starts_with("curandState");
    if (lacks_state) text += "&state";
    part.may_draw = part.may_draw || lacks_state || token.text == "state";
    if (token.kind != name || last.text == "." || last.text == "->") continue;
    whole.names.emplace(token.text);
    const bool is_declaration =
        last.kind == name && !is_among(last.text, names("return", "else", "do"));
    if (token.place == token.text && seen.insert(token.text).second && !is_declaration &&
        is_among(token.text, names("u", "w", "d", "z")))
      whole.short_draws.emplace(token.text);
  }
  if (part.expression.empty())
    passage.fail(tokens.back().place, "expected an expression, but the text ends");
  return part;
}

}  // namespace

std::optional<std::string> what_needs_nvcc(const Source& source) {
  std::set<std::string_view> declared;
  for (const auto& [slot, passage] : passages_of(source)) {
    if (const auto token = first_cpp_token(tokenize(passage, Dialect::cpp), declared))
      return fmt::format("'{}' in {}", *token, passage.option);
  }
  for (const Define& define : source.defines) {
    if (is_type(define.literal) &&
        find_type({trimmed(define.literal.substr(define.literal.rfind(' ') + 1))}))
      return fmt::format("the type in -D {}", define.name);
  }
  return std::nullopt;
}

CppText read_cpp(const Source& source) {
  CppText text;
  Source with_values = source;
  std::set<std::string_view> seen;
  for (Define& define : with_values.defines) {
    const bool names_type =
        is_type(define.literal) && std::ranges::count(source.parameters, define.name) == 0;
    text.defines[define.name] = names_type ? std::nullopt : std::optional(value_of(define));
    if (names_type) define.literal = "0";
    seen.insert(define.name);
  }
  for (const auto& table : source.tables) seen.insert(table->name);
  const Scope scope(with_values);
  for (const auto& [slot, passage] : passages_of(source)) {
    check_length(passage);
    refuse_slips(passage, scope);
    text.parts[slot] = part_of(passage, text, seen);
  }
  return text;
}

}  // namespace rngcount
