// What can be told of a question that goes to nvcc, from its tokens alone.
#pragma once

#include <map>
#include <set>

#include "lang/compile.hpp"

namespace rngcount {

// The first thing in the question that only nvcc can read, such as "'for'", if there is any.
std::optional<std::string> what_needs_nvcc(const Source& source);

struct CppText {
  struct Part {
    std::string option;
    std::string statements, expression;
    bool may_draw = false;  // it mentions `state`
  };

  std::map<Slot, Part> parts;
  std::set<std::string> short_draws;  // those of u, w, d and z that it seems to read
  std::map<std::string, std::optional<Value>> defines;  // a type has no value
  std::set<std::string> names;                          // all that it mentions
};

// Throws a UsageError for a slip, and for a -D that is neither a literal nor a type.
CppText read_cpp(const Source& source);

}  // namespace rngcount
