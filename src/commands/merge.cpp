#include "commands/commands.hpp"
#include "commands/count_report.hpp"
#include "commands/tally_report.hpp"

namespace rngcount {

Exit merge(Session& session) {
  const Request& request = session.request;
  const Merged merged = merge_files(request.files);
  const Shortfall shortfall{merged.missing, merged.missing.empty() ? Exit::done : Exit::no};
  const std::optional<Command> command = named<Command>(merged.saved.command);
  if (command != Command::tally) {
    return CountReport(request, merged.saved.entries, command == Command::compare)
        .finish(shortfall);
  }
  if (request.expect)
    throw UsageError("--expect checks a count, and these files hold a tally; drop it");
  return report_tally(request, merged.saved.entries.at(0), shortfall);
}

}  // namespace rngcount
