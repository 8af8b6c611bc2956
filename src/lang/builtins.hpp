// The names that the language knows: types, constants, functions and cuRAND's calls.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/program.hpp"

namespace rngcount {

// A type that the text can name. A narrow one lives in a wider `type`, as it would after C's
// promotion, and a conversion to it wraps or rounds.
struct NamedType {
  Type type = Type::i32;
  int narrow_bits = 0;  // 8 or 16 for a small integer, whose signedness is that of `type`
  std::optional<Op> rounding = std::nullopt;
};

struct Function {
  Op op;                                       // Op::cast for one that only converts
  std::optional<Type> operand = std::nullopt;  // nothing: overloaded
  std::optional<Type> result = std::nullopt;   // a conversion of the operator's result
};

struct DrawCall {
  std::string_view name;
  DrawKind draw;
  Type type;
};

// Keywords such as `long` and `unsigned` in any order, or one name such as `uint32_t`.
std::optional<NamedType> find_type(std::vector<std::string_view> words);
std::optional<Value> find_constant(std::string_view name);
std::optional<Function> find_function(std::string_view name);
std::optional<DrawCall> find_draw(std::string_view name);

// Words of C that can name nothing else.
bool is_keyword(std::string_view word);

// Everything above that may be followed by '(', or else everything that may stand alone.
std::vector<std::string> builtin_names(bool callable);

}  // namespace rngcount
