// The front end for the user's own code: nvcc compiles each question, and its PTX is read.
#pragma once

#include "nvcc/programs.hpp"
#include "nvcc/wrapper.hpp"
#include "ptx/tables.hpp"

namespace rngcount::nvcc {

// What a command will ask of the programs. Each costs time.
struct Needs {
  bool bounds = false;     // over every fusing, and for code that does not unroll
  bool reference = false;  // a form for --kernel reference
};

class FrontEnd {
 public:
  // Compiles all the questions, with one call of nvcc for counts and one for bounds. It throws a
  // UsageError with nvcc's own messages.
  FrontEnd(Options options, std::vector<Question> questions, Needs needs);

  // The k-th question. It throws a UsageError for what one thread's stream cannot model.
  Program program(std::size_t k) const;

 private:
  struct Kernels {
    ptx::Module module;
    std::vector<std::size_t> numbers;  // for each question
    bool hides_constants = false;
  };

  std::optional<Kernels> compile(bool is_open, bool hides_constants, std::string& messages) const;
  bool forget_unread_names(const std::string& messages);
  void read_declarations();
  ptx::Declaration declaration_of(const std::string& symbol) const;
  [[noreturn]] void refuse(const std::string& messages);
  ptx::Routine routine_of(const Kernels& kernels, std::size_t k, bool is_open) const;
  Walk::Reference reference_of(std::size_t k, const ptx::Routine& routine) const;
  std::string description() const;

  Options options_;
  std::vector<Question> questions_;
  Needs needs_;
  std::vector<CppText> texts_;
  std::vector<std::string> arguments_;
  std::optional<Kernels> counted_, open_;
  std::map<std::string, ptx::Declaration> declarations_;  // by the name in the source
};

}  // namespace rngcount::nvcc
