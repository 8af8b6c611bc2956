#include "program.hpp"

#include <new>

#include "cli/parse.hpp"
#include "commands/commands.hpp"
#include "report/stdout.hpp"
#include "run/interrupt.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

Exit run_request(int argc, const char* const* argv, const MakeMachine& make_machine) {
  const std::optional<Request> request = parse_command_line(argc, argv, version_text());
  if (!request) return Exit::done;
  const std::unique_ptr<Machine> machine = make_machine(request->run);
  const Exit status = run_command(*request, *machine);
  flush_output();
  return status;
}

int report(Exit status, std::string_view message) {
  try {
    flush_output();
  } catch (const Failure&) {
    // The error at hand is the one to tell.
  }
  warn(message);
  return static_cast<int>(status);
}

}  // namespace

int run_program(int argc, const char* const* argv, const MakeMachine& make_machine) {
  try {
    return static_cast<int>(run_request(argc, argv, make_machine));
  } catch (const Interrupted&) {
    return report(Exit::interrupted, "interrupted before there was a result");
  } catch (const OutputAbandoned& error) {
    return report(Exit::interrupted, error.what());
  } catch (const UsageError& error) {
    return report(Exit::usage, error.what());
  } catch (const std::bad_alloc&) {
    return report(Exit::failure, "out of memory; ask for fewer keys, rows or --jobs");
  } catch (const std::exception& error) {
    return report(Exit::failure, error.what());
  }
}

}  // namespace rngcount
