// The built-in front end: the user's text in, a typed graph out.
#pragma once

#include "graph/program.hpp"
#include "lang/lexer.hpp"

namespace rngcount {

struct Source {
  std::optional<std::string> where, key, value;
  std::vector<Define> defines;
  std::vector<std::shared_ptr<const Table>> tables;
  CompileFlags flags;
  bool integrand = false;  // `x` is a double Op::variable; draws, `i` and `t` are refused
  std::vector<std::string> parameters;  // those of the defines whose values the compiler cannot see
  bool as_version_1 = false;            // fuse as lang/version_1.hpp says
  std::function<const Callable*(std::string_view)> function{};  // of --ptx, by name; or null
};

// Those of the three texts that are given, in order.
std::vector<std::pair<Slot, Passage>> passages_of(const Source& source);

// The program with its fusing left open. Throws a UsageError that points at the place with a caret.
Program read_program(const Source& source);

// That program, fused.
Program compile(const Source& source);

}  // namespace rngcount
