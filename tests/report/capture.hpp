// Collects what a test prints through report/stdout.hpp.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

#include "report/stdout.hpp"

namespace rngcount {

// Sends standard output to `descriptor` while it lives.
class Redirection {
 public:
  explicit Redirection(int descriptor) : saved_(dup(STDOUT_FILENO)) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_;
};

template <class Action>
std::string printed_by(const Action& action) {
  std::FILE* file = std::tmpfile();
  {
    const Redirection redirection(fileno(file));
    action();
    flush_output();
  }
  std::string text;
  std::rewind(file);
  for (int c; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
  std::fclose(file);
  return text;
}

}  // namespace rngcount
