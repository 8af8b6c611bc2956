// The words of the command line, sorted into a command, options and operands.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/given.hpp"
#include "engine/request.hpp"

namespace rngcount {

struct Arguments {
  Command command = Command::count;
  bool named_command = false;
  std::vector<std::string> operands;
  std::map<std::string_view, std::vector<std::string>> options;  // a flag's values mean nothing

  bool has(std::string_view option) const { return options.contains(option); }

  // The values of an option, one for each time that it was given.
  std::vector<Given> all(std::string_view option) const;

  // The value of an option that may be given only once. A repeat is refused.
  std::optional<Given> one(std::string_view option) const;
};

// Refuses an unknown command or option, and an option that the command does not take, unless help
// or the version is asked for.
Arguments read_arguments(std::span<const char* const> words);

// Reads the options that may have several values. It refuses several of an option that the command
// does not sweep, and a sweep that is too large.
void read_sweep(const Arguments& arguments, Request& request);

// Throws a UsageError for whatever would otherwise be ignored, or cannot be done.
void check_conflicts(const Arguments& arguments, const Request& request);

}  // namespace rngcount
