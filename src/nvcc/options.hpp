// How the user asked nvcc to compile a question.
#pragma once

#include <string>
#include <vector>

namespace rngcount::nvcc {

struct Options {
  bool is_asked_for = false;
  std::vector<std::string> includes, folders;
  std::string flags;
};

}  // namespace rngcount::nvcc
