// The questions of a session that the built-in language does not answer alone: those that nvcc
// compiles, and those that call the functions of --ptx.
#pragma once

#include <deque>

#include "checkpoint/entry.hpp"
#include "engine/request.hpp"
#include "nvcc/front_end.hpp"
#include "run/machine.hpp"

namespace rngcount::engine {

class UserCode {
 public:
  // Reads the files of --ptx.
  explicit UserCode(const Request& request);

  // The function of those files that has this name, or null.
  const Callable* function(std::string_view name);

  // If the question is for nvcc, this adds a program that so far has only a library's draws, and
  // that `compile` will fill in. Otherwise it gives null.
  Program* defer(Source source, const Sampling& sampling, std::deque<Program>& programs);
  bool has_deferred() const { return !questions_.empty(); }

  // Compiles what was deferred, and gives each row its compiler, its meaning and the form for its
  // kernel.
  void compile(std::span<Entry> rows, bool shows_theory, Machine& machine);

  u32 checksum = 0;  // of the files of --ptx

 private:
  const Request& request_;
  std::vector<ptx::Module> modules_;
  std::map<std::string, Callable, std::less<>> functions_;
  std::vector<nvcc::Question> questions_;
  std::vector<Program*> programs_;
};

}  // namespace rngcount::engine
