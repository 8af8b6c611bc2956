// The two kinds of error. `run_program` catches both, and maps them to exit statuses.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace rngcount {

enum class Exit { done = 0, no = 1, usage = 2, failure = 3, interrupted = 130 };

template <Exit Status>
struct Error : std::runtime_error {
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// Bad usage or input. The message names the cause and the remedy.
using UsageError = Error<Exit::usage>;

struct TooManyKeys : UsageError {
  using UsageError::UsageError;
};

// A device, memory or file failure.
using Failure = Error<Exit::failure>;

}  // namespace rngcount
