// The text of --help.
#pragma once

#include <optional>
#include <string>

#include "cli/options.hpp"

namespace rngcount {

// With no command: the list of commands, then the help of the default one.
std::string help_text(std::optional<Command> command);

// "rngcount merge FILE... [OPTIONS]"
std::string usage_line(Command command);

// "-D, --define NAME=VALUE", with a star if `command` sweeps it.
std::string option_heading(const OptionSpec& option, Command command);

}  // namespace rngcount
