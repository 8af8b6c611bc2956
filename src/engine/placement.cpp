#include "engine/placement.hpp"

#include "cpu/backend.hpp"
#include "engine/run.hpp"
#include "gpu/backend.hpp"
#include "support/stopwatch.hpp"

namespace rngcount::engine {
namespace {

// Roughly, on one core, for each node of a program with exact math.
constexpr double seconds_per_node = 1e-10;

// What may go into settling a count, where the alternative is to refuse it.
constexpr double seconds_to_settle = 20;

Job job_of_cases(const Program& program, const Outputs& outputs, const RangeSet& indices) {
  Job job = job_of(program, outputs, indices_to(indices.back().last + 1));
  job.likely_samples = static_cast<double>(size_of(indices));
  return job;
}

CaseRunner rehearsal(const Machine& machine) {
  return [&](const Program& program, const Outputs& outputs, const RangeSet& indices,
             std::optional<u64>) {
    machine.expect(job_of_cases(program, outputs, indices));
    return Tally{};
  };
}

// Whether the outputs hold nothing that depends on the math library but a `where` and a key.
bool census_decides(const Inquiry& inquiry) {
  const Program& program = inquiry.program;
  const Outputs& outputs = inquiry.outputs;
  std::vector<NodeId> values;
  if (outputs.listing) values.push_back(outputs.listing->value);
  if (outputs.grouping && outputs.grouping->value) values.push_back(*outputs.grouping->value);
  return (!program.key || program.faults.empty()) &&
         math_of(program.graph, values, program.draws) == Math::exact;
}

CaseRunner runner_on(Machine& machine, Side side, Provenance& spent) {
  return [&machine, side, &spent](const Program& program, const Outputs& outputs,
                                  const RangeSet& indices, std::optional<u64> hit_limit) {
    const Sampling sampling = indices_to(indices.back().last + 1);
    Run run(machine, side, spent, program, sampling, job_of_cases(program, outputs, indices));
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

// A GPU's reference kernel is cuRAND's own code, so it makes no other generator's words.
bool has_gpu_reference(const Sampling& sampling) {
  return traits_of(sampling.word_source()).curand_state != nullptr;
}

}  // namespace

Side place(Session& session, Entry& row, const Demand& demand,
           const std::function<void()>& meanwhile) {
  if (row.plan.side) return *row.plan.side;
  Machine& machine = session.machine;
  const bool needs_cpu = demand.kernel == Kernel::reference &&
                         !has_gpu_reference(row.spec.sampling) &&
                         machine.may_spare_gpu(row.plan.backend, Kernel::fast);
  const auto [side, reason] =
      needs_cpu ? Placement{Side::cpu, "only a CPU has a reference kernel for this layout"}
                : machine.choose(row.plan.backend, demand, meanwhile);
  const std::string math = math_name(side, demand.math);
  if (row.done != 0 && row.ran.math != math) {
    throw UsageError(
        "{} was begun with the math library of {}, and this back end has {}; resume it where it "
        "began, or see its result with `rngcount merge`",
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

Demand settled(Session& session, const Entry& row, Demand demand, const Inquiry& inquiry,
               const theory::Analysis* analysis) {
  const Outputs& outputs = inquiry.outputs;
  // An integral, which is a sum, also looks at points that are not among its samples.
  if (demand.math == Math::exact || row.plan.side || !outputs.summed.empty() ||
      session.request.run.checkpoint ||
      !session.machine.may_spare_gpu(row.plan.backend, demand.kernel))
    return demand;
  Settler& settler = session.settler;
  const bool has_census =
      analysis != nullptr && analysis->outcomes && analysis->cases() <= max_cases;
  const bool census_is_settled = has_census && settler.settles_census(*analysis, *row.plan.program);
  if (has_census && !census_is_settled && session.shows_theory() && !outputs.listing) return demand;
  if ((census_is_settled && census_decides(inquiry)) ||
      ((inquiry.hits || session.machine.cpu_is_sooner(demand)) && settler.settles_samples(inquiry)))
    demand.math = Math::exact;
  return demand;
}

void check_expectable(const Session& session, const Entry& row,
                      const std::function<bool()>& is_settled) {
  const Request& request = session.request;
  if (!request.expect || row.plan.side != Side::cpu || row.ran.math == "exact" ||
      std::ranges::count(request.backends, BackendChoice::cpu) != 0 || is_settled())
    return;
  throw UsageError(
      "--expect {}: this count may differ between a GPU and a CPU, since it follows {}; check a "
      "GPU's with --backend gpu, or this machine's with --backend cpu",
      *request.expect, row.plan.program->compiled ? "hardware approximations" : "the math library");
}

void check_expectable(Session& session, const Entry& row, const theory::Analysis& analysis) {
  const Program& program = analysis.program;
  check_expectable(session, row, [&] {
    return session.settler.settles_census(analysis, *row.plan.program) ||
           Settler(session.machine, seconds_to_settle)
               .settles_samples({program, {.counted = {*program.where}}, row.spec.sampling});
  });
}

double likely_samples(const Session& session, const Entry& row, double samples) {
  return row.plan.backend == BackendChoice::automatic
             ? samples * static_cast<double>(session.row_sets.size())
             : HUGE_VAL;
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
  const bool stays_on_host = math_of(analysis.program) == Math::exact
                                 ? analysis.cases() < theory::many_cases
                                 : row.ran.math == "exact";
  Provenance uncounted;
  analysis.complete(runner_on(session.machine, stays_on_host ? Side::cpu : side, uncounted),
                    limits);
  row.ran.setup_seconds += clock.seconds();
}

void expect_theory(Session& session, const theory::Analysis& analysis, u64 samples) {
  if (analysis.is_complete() || analysis.cases() == 0 ||
      (math_of(analysis.program) == Math::exact && analysis.cases() < theory::many_cases))
    return;
  theory::Analysis(analysis).complete(rehearsal(session.machine),
                                      {theory_limits(session, samples, Side::gpu).cases});
}

void expect_aside(Session& session, const Program& program, const Outputs& outputs) {
  rehearsal(session.machine)(program, outputs, {{0, 0}}, {});
}

CaseRunner aside(Session& session, Entry& row) {
  return runner_on(session.machine, library_side(row), row.ran);
}

CaseRunner case_runner(Session& session, Entry& row, u64 cases,
                       const std::function<void(const CaseRunner&)>& rehearse) {
  Machine& machine = session.machine;
  const Program& program = *row.plan.program;
  const auto nodes = static_cast<double>(cases * program.graph.nodes().size());
  const Demand demand{nodes * seconds_per_node, math_of(program), Kernel::fast,
                      cases > 0 ? 1U : 0U};
  const auto place_in_earnest = [=, &session, &row] {
    const auto expect = [&] { rehearse(rehearsal(session.machine)); };
    const bool was_open = session.machine.has_opened_gpu();
    if (place(session, row, demand, expect) == Side::gpu && was_open) expect();
  };
  if (demand.math == Math::exact || !machine.may_spare_gpu(row.plan.backend, demand.kernel) ||
      !machine.cpu_is_sooner(demand)) {
    place_in_earnest();
    return runner_on(machine, *row.plan.side, row.ran);
  }
  place(session, row, {});
  // What was settled so far holds on a GPU too.
  return [=, &session, &row](const Program& tried, const Outputs& outputs, const RangeSet& indices,
                             std::optional<u64> hit_limit) {
    if (row.ran.math == "exact" && !session.settler.settles_cases(tried, outputs, indices)) {
      row.plan.side.reset();
      place_in_earnest();
    }
    return runner_on(session.machine, library_side(row), row.ran)(tried, outputs, indices,
                                                                  hit_limit);
  };
}

}  // namespace rngcount::engine
