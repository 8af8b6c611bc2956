// What `rngcount` and `rngcount-mpi` share: all but the machine.
#pragma once

#include <functional>
#include <memory>

#include "run/machine.hpp"

namespace rngcount {

using MakeMachine = std::function<std::unique_ptr<Machine>(const RunOptions&)>;

// Runs a command line, reports any error, and gives the exit status.
int run_program(int argc, const char* const* argv, const MakeMachine& make_machine);

}  // namespace rngcount
