#include "commands/commands.hpp"
#include "lang/compile.hpp"

namespace rngcount {
namespace {

// A file of format version 1 may hold a false chance for a normal draw, so it is worked out anew.
void migrate_theory(Entry& entry) {
  if (entry.theory.kind != Theory::Kind::normal || entry.meaning.digest) return;
  entry.theory = {};
  try {
    const Program program = compile(
        {.where = entry.spec.where, .defines = entry.spec.defines, .flags = entry.spec.flags});
    if (program.where && program.revised == entry.meaning.revised)
      entry.theory = theory::analyse(program, entry.spec.sampling.generator).theory;
  } catch (const UsageError&) {
    // It needs a table, or is now refused as a slip.
  }
}

}  // namespace

Exit merge(Session& session) {
  const Request& request = session.request;
  Merged merged = merge_files(request.files);
  std::vector<Entry>& rows = merged.saved.entries;
  std::ranges::for_each(rows, migrate_theory);
  const engine::Shortfall shortfall{merged.missing, merged.missing.empty() ? Exit::done : Exit::no};
  const std::optional<Command> command = named<Command>(merged.saved.command);
  if (command == Command::compare) return report_comparison(request, rows, shortfall);
  if (request.expect_ok) {
    throw UsageError(
        "--expect ok checks the verdicts of compare, and these files hold a {}; drop it",
        merged.saved.command);
  }
  if (command == Command::count) return report_counts(request, rows, shortfall);
  if (request.expect)
    throw UsageError("--expect checks a count, and these files hold a tally; drop it");
  return report_tallies(request, rows, shortfall);
}

}  // namespace rngcount
