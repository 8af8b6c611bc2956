#include "engine/run.hpp"

#include "job/bins.hpp"
#include "library/lower.hpp"
#include "support/stopwatch.hpp"

namespace rngcount::engine {
namespace {

// Workers list a whole tile before a limit on hits can stop them. So a search goes in stages that
// grow only while hits are few, which bounds the work that it does in vain.
constexpr u64 few_hits = 1 << 13, most_hits = max_tile_hits / 4, stage_growth = 16;

// With no theory, a search is taken to be as long as one for `u == 1`.
constexpr double usual_chance = 0x1p-25;

// A degenerate stream may hit at every turn.
bool may_cluster(const Sampling& sampling) {
  return sampling.degenerate_seed() && sampling.samples() > sampling.grid.size();
}

// A scan gives raw words, whose values the host works out, so those must not need a GPU's math.
bool can_scan(const theory::Analysis* analysis, const Outputs& outputs, const Sampling& sampling) {
  return analysis != nullptr && analysis->words && analysis->outcomes->single_word() &&
         outputs.listing && is_rare(*analysis->words, sampling) &&
         math_of(analysis->program.graph, std::array{outputs.listing->value}) == Math::exact;
}

// The samples of a search whose chance is unknown. Of those that pass a filter, a fair share hit.
double blind_search(const Job& job, u64 hits, const Sampling& sampling) {
  const auto& filter = std::get<Evaluation>(job.question).step.filter;
  const double chance = filter ? filter->window.span * 0x1p-32 / 32 : 0;
  return std::min(static_cast<double>(hits) / chance, static_cast<double>(sampling.samples()));
}

}  // namespace

bool is_rare(const RangeSet& words, const Sampling& sampling) {
  return !may_cluster(sampling) &&
         !covering_windows(words, Bins::max_windows, Bins::rare_words).empty();
}

std::vector<u32> words_of(const Trace& trace, const Sampling& sampling) {
  std::vector<u32> words(std::min<u64>(trace.end_word - trace.first_word, max_steps));
  with_generator(sampling.generator, [&]<class G>(G) {
    G state = state_at<G>(sampling.streams(), sampling.lattice().place(trace.index).stream,
                          trace.first_word);
    for (u32& word : words) word = state.next();
  });
  return words;
}

Job job_of(Question question, const Sampling& sampling, Kernel kernel) {
  return {sampling.word_source(std::holds_alternative<Scan>(question)),
          sampling.streams(),
          sampling.lattice(),
          std::move(question),
          kernel,
          low_half(sampling.grid.threads),
          sampling.init ? sampling.init->compiled : nullptr};
}

Job job_of(const Program& program, const Outputs& outputs, const Sampling& sampling,
           Kernel kernel) {
  Evaluation evaluation =
      lower(formula_of(program, outputs, sampling.lattice()), sampling.generator);
  sampling.check_room(evaluation.step.words, evaluation.step.turns.size());
  if (may_cluster(sampling)) evaluation.step.filter.reset();
  if (program.walks()) evaluation.walk = program.compiled->walk;
  return job_of(std::move(evaluation), sampling, kernel);
}

Run prepare(Session& session, Entry& row, const Program& program, const Outputs& outputs,
            const Sampling& sampling, const Forecast& forecast) {
  theory::Analysis* const analysis = forecast.analysis;
  const Kernel kernel = row.ran.kernel;
  const Math math = math_of(program.graph, outputs.roots(), program.draws);
  const auto chance = [&] {
    return analysis != nullptr && analysis->theory.chance() ? analysis->theory.chance()->p
                                                            : forecast.chance;
  };
  Job evaluation = job_of(program, outputs, sampling, kernel);
  const auto job = [&] {
    const bool scans = kernel == Kernel::fast && can_scan(analysis, outputs, sampling);
    return scans ? job_of(Scan{{*analysis->words}, true}, sampling, kernel) : evaluation;
  };

  // What theory tells at once, and on any back end, decides how long a search will be.
  if (analysis != nullptr && outputs.listing && math == Math::exact)
    complete(session, row, *analysis, Side::cpu, {u64{1} << 22});
  u64 samples = forecast.samples.value_or(sampling.samples());
  const double likely = forecast.hits
                            ? static_cast<double>(*forecast.hits) / chance().value_or(usual_chance)
                            : HUGE_VAL;
  if (likely < static_cast<double>(samples)) samples = static_cast<u64>(likely);

  Demand demand = demand_of(job(), samples, std::max(math, math_of(program)));
  if (analysis != nullptr) demand.core_seconds += theory_seconds(session, *analysis, samples);
  demand = settled(session, row, demand,
                   {program, outputs, sampling, forecast.first, forecast.hits}, analysis);
  const bool is_blind = forecast.hits && !chance() && (analysis == nullptr || !analysis->words);
  evaluation.likely_samples = likely_samples(
      session, row,
      is_blind ? blind_search(evaluation, *forecast.hits, sampling) : static_cast<double>(samples));
  const Side side = place(session, row, demand, [&] {
    session.machine.expect(job());
    if (forecast.aside && demand.math != Math::exact)
      expect_aside(session, program, *forecast.aside);
    if (analysis != nullptr && demand.math != Math::exact)
      expect_theory(session, *analysis, samples);
  });
  if (analysis != nullptr) {
    auto limits = theory_limits(session, forecast.hits ? samples : sampling.samples(), side);
    if (outputs.listing) limits.effort = 0;
    complete(session, row, *analysis, side, limits);
    row.theory = analysis->theory;
  }
  const double most_chance = may_cluster(sampling) ? 1 : std::max(chance().value_or(1), 0x1p-40);
  return {session.machine, side, row.ran, program, sampling, job(), {analysis, most_chance}};
}

Run::Run(Machine& machine, Side side, Provenance& ran, const Program& program,
         const Sampling& sampling, Job job, const Outlook& known)
    : progress{sampling.samples()},
      outlook_(known),
      machine_(machine),
      side_(side),
      ran_(ran),
      program_(program),
      sampling_(sampling),
      job_(std::move(job)) {
  const Stopwatch clock;
  scheduler_.emplace(job_, machine.backends(side));
  machine.take_startup_seconds();
  ran.setup_seconds += clock.seconds();
}

double Run::rough_seconds(double samples) const {
  constexpr u64 measure = u64{1} << 40;
  const u64 known = std::min(measure, sampling_.samples());
  Demand demand = demand_of(job_, known, Math::exact);
  demand.core_seconds *= samples / static_cast<double>(std::max<u64>(known, 1));
  return machine_.rough_seconds(side_, demand);
}

Region Run::region_of(const RangeSet& indices) const {
  Region region;
  for (const Range& range : indices)
    std::ranges::copy(rngcount::region_of(job_.lattice, range.first, range.last + 1),
                      std::back_inserter(region));
  return region;
}

Run::Result Run::all(const RangeSet& indices, RunHooks hooks) {
  RunState state{region_of(indices), {}};
  resume(state, std::move(hooks), progress);
  return {std::move(state.tally), size_of(indices) - samples_in(job_.lattice, state.todo)};
}

u64 Run::first(u64 k, RangeSet indices, const std::function<void(const Hit&)>& take,
               const std::function<void()>& pause) {
  const auto aim = [&] {
    return std::max(1.05 * static_cast<double>(std::min(k, most_hits)), double{few_hits});
  };
  u64 end = indices.empty() ? 0 : indices[0].first;
  for (double stage = (k > max_tile_hits ? few_hits : aim()) / outlook_.chance;
       k != 0 && !indices.empty() && !interrupted();) {
    end = indices[0].first + static_cast<u64>(std::min(stage, 0x1p63));
    end = std::min(end, indices.back().last + 1);
    const u64 limit = std::min(k, most_hits);
    RunState state{region_of(subtract(indices, {{end, ~u64{0}}})), {}};
    advance(state, {limit, {}, {}}, progress);

    std::vector<Hit>& hits = state.tally.hits;
    end = least_index(job_.lattice, state.todo, hits.size() == limit ? hits.back().index + 1 : end);
    const std::optional<u64> fault =
        state.tally.first_fault.value_or(end) < end ? state.tally.first_fault : std::nullopt;
    std::erase_if(hits, [&](const Hit& hit) { return hit.index >= fault.value_or(end); });
    traces_ = std::move(state.tally.traces);
    std::ranges::sort(traces_, {}, &Trace::index);
    for (Hit& hit : hits) {
      if (std::holds_alternative<Scan>(job_.question)) {
        const Outcomes& outcomes = *outlook_.analysis->outcomes;
        hit.bits = value_at(outcomes, *outcomes.program.value, hit.bits).bits;
      }
      take(hit);
    }
    if (pause) pause();
    check_fault(fault);
    k -= hits.size();
    progress.hits += hits.size();
    if (hits.size() < few_hits) stage *= stage_growth;
    if (end != 0) indices = subtract(indices, {{0, end - 1}});
  }
  return end;
}

const Trace* Run::trace_of(const Hit& hit) const {
  const auto found = std::ranges::lower_bound(traces_, hit.index, {}, &Trace::index);
  return found != traces_.end() ? &*found : nullptr;
}

void Run::resume(RunState& state, RunHooks hooks, ProgressMeter& meter) {
  advance(state, std::move(hooks), meter);
  check_fault(state.tally.first_fault);
}

void Run::advance(RunState& state, RunHooks hooks, ProgressMeter& meter) {
  const auto* evaluation = std::get_if<Evaluation>(&job_.question);
  const bool has_hits = evaluation == nullptr || !evaluation->formula.outputs.counted.empty() ||
                        evaluation->formula.outputs.listing;
  hooks.on_pulse = [&, also = std::move(hooks.on_pulse)](const Pulse& pulse) {
    meter.line.update(meter.done + meter.weight * pulse.samples_done, meter.total,
                      has_hits ? std::optional(meter.hits + pulse.hits) : std::nullopt);
    if (also) also(pulse);
  };
  const u64 before = samples_in(job_.lattice, state.todo);
  const Stopwatch clock;
  if (state.bookmarks.empty()) state.bookmarks = std::move(bookmarks_);
  scheduler_->run(state, hooks);
  bookmarks_ = state.bookmarks;
  ran_.run_seconds += clock.seconds();
  meter.line.clear();
  meter.done += meter.weight * (before - samples_in(job_.lattice, state.todo));
}

void Run::check_fault(std::optional<u64> index) {
  if (!index) return;
  if (interrupted()) throw Interrupted{};
  // Each evaluation may cost a compilation, so one tells which fault it was.
  Program program = program_;
  NodeId first = program.graph.constant(program.faults.back().condition);
  for (auto fault = program.faults.rbegin(); fault != program.faults.rend(); ++fault)
    first = program.graph.select(fault->condition, program.graph.constant(fault->condition), first);
  const u64 met = value_at(machine_, side_, program, sampling_, first, *index).bits;
  const auto evaluate = [&](NodeId node) {
    return program.graph.type(node) == Type::boolean
               ? Value(node == met)
               : value_at(machine_, side_, program, sampling_, node, *index);
  };
  throw FaultError(
      fmt::format("at sample {} (thread {})", *index, job_.lattice.place(*index).stream), *index,
      describe_fault(program_, evaluate));
}

std::optional<std::vector<u32>> seek_witness(Machine& machine, Program program,
                                             Generator generator) {
  constexpr u64 samples = 1 << 20;
  const Sampling fresh{.generator = generator, .grid = {samples, 1}, .n = samples};
  const NodeId where = program.condition();
  Provenance uncounted;
  Run run(machine, Side::cpu, uncounted, program, fresh,
          job_of(program, {.listing = {{where, where}}}, fresh));
  std::optional<std::vector<u32>> words;
  run.first(1, {{0, samples - 1}},
            [&](const Hit& hit) { words = words_of(*run.trace_of(hit), fresh); });
  return words;
}

Value value_at(Machine& machine, Side side, Program program, const Sampling& sampling, NodeId node,
               u64 index) {
  program.faults.clear();
  const Outputs outputs{.listing = {{program.graph.constant(true), node}}};
  // Where no math library can change the value, the CPU spares a compilation.
  if (side == Side::gpu &&
      (math_of(program.graph, std::array{node}, program.draws) == Math::exact ||
       Settler(machine).settles_samples({program, outputs, sampling, index, 1})))
    side = Side::cpu;
  Provenance uncounted;
  Job job = job_of(program, outputs, sampling);
  job.likely_samples = 1;
  const Tally tally =
      Run(machine, side, uncounted, program, sampling, std::move(job)).all({{index, index}}).tally;
  if (tally.hits.empty()) throw Interrupted{};
  return {program.graph.type(node), tally.hits[0].bits};
}

}  // namespace rngcount::engine
