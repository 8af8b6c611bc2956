// A question as the source of a plain kernel, and the flags that it is compiled with.
#pragma once

#include "lang/cpp_text.hpp"
#include "library/library.hpp"
#include "nvcc/options.hpp"

namespace rngcount::nvcc {

struct Question {
  Source source;
  Layout layout{};
  Generator generator{};
  Grid grid;
};

// Whether the samples draw from a cuRAND state of their own. If not, the short names are inputs.
bool has_state(const Question& question);

// It throws a UsageError for a slip, and for a draw that the question cannot make.
CppText text_of(const Question& question);

// The draws of the short names, in order, for a question without a state.
std::vector<DrawKind> input_draws(const CppText& text);

// The names and values that the kernel reads at run time. Where fusing is open, those include the
// real constants of -D, since a product of them fuses only if the compiler does not know them.
std::vector<std::pair<std::string, Value>> parameters_of(const Question& question,
                                                         const CppText& text, bool hides_constants);

// The body of the kernel, in braces.
std::string kernel_body(const Question& question, const CppText& text, bool hides_constants);

// A file with these kernels, which are named `rngcount_question_0` and so on.
std::string kernel_file(std::string_view prelude, const Options& options,
                        std::span<const std::string> bodies);

// All the arguments but the one that says what to make. It throws a UsageError for a flag that
// cannot be passed on.
std::vector<std::string> arguments_of(const Options& options, bool fmad);

// Whether these arguments let products fuse.
bool allows_fusing(std::span<const std::string> arguments);

}  // namespace rngcount::nvcc
