#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "job/init_period.hpp"
#include "library/lower.hpp"
#include "rng/inverse.hpp"

namespace rngcount {
namespace {

constexpr u64 seeds_before_proof = 1 << 18;
constexpr double longest_search_seconds = 60;

// In a kernel of cuRAND's, the line starts the thread that draws the element.
std::string line_for(const Entry& entry, u64 element = 0) {
  const Sampling& sampling = entry.spec.sampling;
  const Program& program = *entry.plan.program;
  const Library& library = library_of(sampling.layout);
  if (library.draws_once) return replay_line(sampling, program, 0, element);
  const Place place = sampling.lattice().place(element);
  Start start = sampling.streams().start_of(place.stream);
  if (!library.uses_curand)
    start.offset += place.turn * StepPlan(program, sampling.generator).words;
  return library.resume(sampling, start);
}

std::string sample_name(u64 element) {
  return element == 0 ? "the first sample" : "sample " + grouped(element);
}

Record answer_record(const Entry& entry, u64 element = 0) {
  const RowSpec& spec = entry.spec;
  const Sampling& sampling = spec.sampling;
  Record record;
  record.add("gen", name(sampling.generator))
      .add("layout", name(sampling.layout))
      .add("seed", Decimal{sampling.seed})
      .add("subsequence", Decimal{sampling.subsequence})
      .add("offset", Decimal{sampling.offset});
  add_parameters(record, spec);
  if (sampling.init) record.add("init", sampling.init->text);
  return record.add("line", line_for(entry, element))
      .add("where", spec.where)
      .add("element", element)
      .add("grid", element == 0 ? Cell() : Cell(sampling.grid.text()));
}

Exit say_no(Writer& writer, const std::string& why) {
  if (writer.prose()) print_line("{}", why);
  writer.finish(Record{}.add("found", false));
  if (!writer.prose()) warn(why);
  return Exit::no;
}

// Moves the row to a position from which these words come next, if there is one and it hits there.
bool place_witness(Session& session, Entry& entry, std::span<const u32> words) {
  const Request& request = session.request;
  Sampling sampling = entry.spec.sampling;
  const bool is_free = sampling.generator == invertible_generator && sampling.layout == Layout{} &&
                       !request.subsequence && request.offsets.empty() && !request.init &&
                       request.element == 0;
  if (!is_free || words.empty() || words.size() > 4) return false;
  while (!find_words(sampling.seed, words)) ++sampling.seed;
  const Place at = *find_words(sampling.seed, words);
  sampling.subsequence = at.stream;
  sampling.offset = at.turn;
  const Program& program = *entry.plan.program;
  if (engine::value_at(session.machine, *entry.plan.side, program, sampling, *program.where, 0)
          .bits == 0)
    return false;
  entry.spec.sampling = sampling;
  return true;
}

Exit say_placed(Writer& writer, bool is_quiet, const Entry& entry, const theory::Proof& proof) {
  const RowSpec& spec = entry.spec;
  const std::string why = fmt::format(
      "the chance is at most {}, too small to search seeds for, so the words {:#x} were placed",
      one_in(proof.high), fmt::join(proof.witness, ","));
  if (writer.prose()) {
    print_line("after this line, {} holds for the first sample (verified)\n\n  {}\n",
               question_text(*spec.where, spec), line_for(entry));
    print_detail("method", why);
  } else {
    // A bare seed would miss without its subsequence and offset.
    if (is_quiet) print_line("{}", line_for(entry));
    if (!is_quiet) writer.write(answer_record(entry));
    warn(why + "; the seed needs its subsequence and offset");
  }
  writer.finish(Record{}.add("found", true));
  return Exit::done;
}

Exit force_words(Session& session) {
  const Request& request = session.request;
  const std::vector<u32>& words = request.words;
  Entry entry = session.sweep({.n = 1, .draws_a_run = false})[0];
  Writer writer(request.output, "force", answer_record(entry).names(), "line", {});
  const std::string listed = fmt::format("{:#x}", fmt::join(words, ", "));
  Sampling& sampling = entry.spec.sampling;
  const std::optional<Place> at = find_words(sampling.seed, words);
  if (!at) {
    u64 seed = sampling.seed + 1;
    while (!find_words(seed, words)) ++seed;
    return say_no(writer, fmt::format("under seed {}, the one block that is {} lies past offset "
                                      "2^64; give three words, or --seed {}",
                                      sampling.seed, listed, seed));
  }
  sampling.subsequence = at->stream;
  sampling.offset = at->turn;
  if (writer.prose()) {
    print_line("after this line, curand(&state) of a {} state gives {} (verified)\n\n  {}",
               invertible_title, listed, line_for(entry));
  } else {
    writer.write(answer_record(entry));
  }
  writer.finish(Record{}.add("found", true));
  return Exit::done;
}

}  // namespace

Exit force(Session& session) {
  const Request& request = session.request;
  if (!request.words.empty()) return force_words(session);
  const u64 element = request.element;
  Entry entry = session.sweep(
      {.n = element + 1, .where = SweepOptions::Where::first_usual, .draws_a_run = false})[0];
  RowSpec& spec = entry.spec;
  if (element != 0 && entry.plan.program->walks()) {
    throw UsageError(
        "--element needs code whose samples all make the same draws; for the first sample of "
        "thread T, give --subsequence T in its place");
  }
  const Sampling from = spec.sampling;
  const Place place = from.lattice().place(element);
  const StepPlan step(*entry.plan.program, from.generator);
  const SamplesBySeed search = samples_by_seed(from, element, step.words, step.turns);
  Writer writer(request.output, "force", answer_record(entry).names(), "seed", {});

  Program program = with_leaves(
      *entry.plan.program, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op == Op::draw) return std::nullopt;
        return graph.constant(static_cast<i64>(leaf.op == Op::thread ? place.stream : element));
      });
  if (program.walks()) {
    Compiled compiled = *program.compiled;
    compiled.walk->first_sample_of = from.lattice().place(0).stream;
    program.compiled = std::make_shared<const Compiled>(std::move(compiled));
  }
  program.value = program.graph.constant(0);
  theory::Analysis analysis = theory::analyse(program, from.generator);
  engine::Run run =
      engine::prepare(session, entry, program, {.listing = {{*program.where, *program.value}}},
                      search.sampling, {.hits = 1, .analysis = &analysis, .first = search.first});
  run.progress.total = 0;
  std::optional<u64> found;
  u64 searched = 0;
  const auto search_to = [&](u64 end) {
    try {
      const RangeSet indices = engine::indices_between(search.first + searched, search.first + end);
      searched = run.first(1, indices, [&](const Hit& hit) { found = hit.index - search.first; }) -
                 search.first;
    } catch (const FaultError& error) {
      throw FaultError(fmt::format("with seed {}", from.seed + (error.index - search.first)),
                       error.index, error.fault);
    }
  };
  // A proof can take seconds, so the first seeds get their chance before it. Where theory promises
  // a short search, that is all the seeds that it is at all likely to need.
  const double likely = analysis.theory.chance() ? 32 / analysis.theory.chance()->p : HUGE_VAL;
  const bool is_short = likely < 0x1p60 && run.rough_seconds(likely) < longest_search_seconds;
  const Period period =
      from.init ? period_of_starts(from.init->compiled->formula, place.stream) : Period();
  const u64 seeds = std::min(search.seeds, period.value_or(search.seeds));
  search_to(std::min(seeds, is_short ? static_cast<u64>(likely) : seeds_before_proof));
  const std::string question = question_text(*spec.where, spec);
  if (!found && searched != period) {
    engine::complete(session, entry, analysis, *entry.plan.side, {});
    const u64 effort = request.effort.value_or(theory::default_effort / 20);
    const theory::Proof proof = analysis.prove({effort});
    if (proof.verdict == theory::Verdict::never)
      return say_no(writer, fmt::format("{} never holds for {}, whatever the seed", question,
                                        sample_name(element)));
    const std::optional<stats::Probability> chance = analysis.theory.chance();
    const Program pinned = theory::as_compiled(program);
    if (analysis.outcomes && chance
            ? chance->p == 0
            : proof.witness.empty() &&
                  theory::analyse(pinned, from.generator).prove({effort}).verdict ==
                      theory::Verdict::never)
      return say_no(
          writer,
          "no seed makes " + question +
              " hold as it is computed here, but a compiler may differ; see `rngcount exact`");
    if (const double seconds = run.rough_seconds(
            std::min(1 / proof.high, period ? static_cast<double>(*period) : HUGE_VAL));
        seconds > longest_search_seconds) {
      if (place_witness(session, entry, proof.witness))
        return say_placed(writer, request.output.quiet, entry, proof);
      warn(fmt::format("the chance is at most {}, so this search may take {} or more",
                       one_in(proof.high), duration_text(seconds)));
    }
    if (searched < seeds) search_to(seeds);
  }
  if (!found && interrupted()) {
    say_no(writer, fmt::format("interrupted: no seed so far will do; go on with --seed {}",
                               from.seed + searched));
    return Exit::interrupted;
  }
  if (!found && searched == period) {
    return say_no(
        writer,
        fmt::format("no seed makes {} hold for {}: --init starts its thread, {}, {}, or choose "
                    "another --element",
                    question, sample_name(element), place.stream,
                    searched == 1 ? "at the same place under every seed; put `seed` in --init"
                                  : fmt::format("at the same places again after {} seeds; give "
                                                "--init more of the seed's bits",
                                                grouped(searched))));
  }
  if (!found)
    return say_no(writer, fmt::format("no seed from {} up makes {} hold; try a lower --seed",
                                      from.seed, question));

  spec.sampling.seed += *found;
  const Program& original = *entry.plan.program;
  session.inits.shared_draws(spec.sampling, original);  // which checks this seed's starts
  if (engine::value_at(session.machine, *entry.plan.side, original, spec.sampling, *original.where,
                       element)
          .bits == 0) {
    throw Failure("seed {} was found, but does not hold when run alone; please report a bug",
                  spec.sampling.seed);
  }
  if (const auto seed = spec.sampling.degenerate_seed()) warn(degeneracy_of(*seed));
  if (writer.prose()) {
    print_line("seed {} makes {} hold for {} (verified)\n\n  {}\n", spec.sampling.seed, question,
               sample_name(element), line_for(entry, element));
    if (element != 0 && library_of(from.layout).function.empty()) {
      print_detail("thread",
                   fmt::format("{} of grid {}, which draws {} before it", grouped(place.stream),
                               from.grid.text(), quantity(place.turn, "sample")));
    }
    print_detail("stream", fmt::format("{}, the smallest such seed from {} up",
                                       name(from.generator), from.seed));
    print_provenance(entry.ran, run.progress.done, "seeds");
  } else {
    writer.write(answer_record(entry, element));
  }
  Record summary;
  add_provenance(summary.add("found", true), entry.ran, run.progress.done);
  writer.finish(summary);
  return Exit::done;
}

}  // namespace rngcount
