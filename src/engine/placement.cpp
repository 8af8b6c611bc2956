#include "engine/placement.hpp"

#include "cpu/backend.hpp"
#include "engine/run.hpp"
#include "gpu/backend.hpp"
#include "support/stopwatch.hpp"

namespace rngcount::engine {
namespace {

// Roughly, on one core, for each node of a program with exact math.
constexpr double seconds_per_node = 1e-10;

CaseRunner runner_on(Machine& machine, Side side, Provenance& spent) {
  return [&machine, side, &spent](const Program& program, const Outputs& outputs,
                                  const RangeSet& indices, std::optional<u64> hit_limit) {
    const Sampling sampling = indices_to(indices.back().last + 1);
    Run run(machine, side, spent, program, sampling, job_of(program, outputs, sampling));
    run.progress.total = size_of(indices);
    Tally tally;
    if (hit_limit) {
      run.first(*hit_limit, indices, [&](const Hit& hit) { tally.hits.push_back(hit); });
    } else {
      tally = run.all(indices).tally;
    }
    if (interrupted()) throw Interrupted{};
    return tally;
  };
}

}  // namespace

Side place(Session& session, Entry& row, const Demand& demand) {
  if (row.plan.side) return *row.plan.side;
  Machine& machine = session.machine;
  const auto [side, reason] = machine.choose(row.plan.backend, demand);
  const std::string math = math_name(side, demand.math);
  if (row.done != 0 && row.ran.math != math) {
    throw UsageError(
        "{} was begun with the math library of {}, and this back end has {}; resume it where it "
        "began",
        session.request.run.checkpoint.value_or(""), row.ran.math, math);
  }
  if (row.ran.math != math) row.theory = {};
  if (!row.is_finished()) {
    row.ran = {side,
               row.ran.kernel,
               math,
               machine.description(side),
               reason,
               row.ran.setup_seconds,
               row.ran.run_seconds,
               row.ran.compiler};
    row.ran.setup_seconds += machine.take_startup_seconds();
  }
  row.plan.side = side;
  return side;
}

Demand demand_of(const Job& job, u64 samples, Math math) {
  double seconds = 0;
  for (const Tile& tile : region_of(job.lattice, 0, samples))
    seconds += cpu::estimate_seconds(job, tile);
  return {seconds, math, job.kernel, gpu::needs_compiler(job) ? 1U : 0U};
}

theory::Analysis::Limits theory_limits(const Session& session, u64 samples, Side side) {
  // Unless the theory is shown, a case is tried only to spare the evaluation of several samples.
  if (!session.shows_theory()) return {std::min(samples / 4, max_cases)};
  // An operation on intervals takes as long as some hundred samples do on all of a machine's cores.
  const u64 effort = std::clamp<u64>(samples / 1000, 300'000, theory::default_effort);
  return {
      side == Side::gpu || samples >= default_samples ? max_cases : std::max(samples, u64{1} << 22),
      effort, samples};
}

double theory_seconds(const Session& session, const theory::Analysis& analysis, u64 samples) {
  const u64 cases = analysis.is_complete() ? 0 : analysis.cases();
  const bool due =
      cases >= theory::many_cases && cases <= theory_limits(session, samples, Side::cpu).cases;
  return due ? static_cast<double>(cases) * seconds_per_case : 0;
}

void complete(Session& session, Entry& row, theory::Analysis& analysis, Side side,
              const theory::Analysis::Limits& limits) {
  if (analysis.is_complete()) return;
  const Stopwatch clock;
  const bool is_quick =
      math_of(analysis.program) == Math::exact && analysis.cases() < theory::many_cases;
  Provenance uncounted;
  analysis.complete(runner_on(session.machine, is_quick ? Side::cpu : side, uncounted), limits);
  row.ran.setup_seconds += clock.seconds();
}

CaseRunner aside(Session& session, Entry& row) {
  return runner_on(session.machine, row.ran.math == "exact" ? Side::cpu : row.plan.side.value(),
                   row.ran);
}

CaseRunner case_runner(Session& session, Entry& row, u64 cases) {
  const Program& program = *row.plan.program;
  const auto nodes = static_cast<double>(cases * program.graph.nodes().size());
  const Side side =
      place(session, row,
            {nodes * seconds_per_node, math_of(program), Kernel::fast, cases > 0 ? 1U : 0U});
  return runner_on(session.machine, side, row.ran);
}

CaseRunner rehearsal(Session& session) {
  return [&](const Program& program, const Outputs& outputs, const RangeSet&, std::optional<u64>) {
    const Job job = job_of(program, outputs, indices_to(1));
    for (const auto& backend : session.machine.backends(Side::gpu)) backend->expect(job);
    return Tally{};
  };
}

}  // namespace rngcount::engine
