#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "rng/philox_inverse.hpp"

namespace rngcount {
namespace {

constexpr u64 seeds_before_proof = 1 << 18;
constexpr double longest_search_seconds = 60;

std::string line_for(const Sampling& sampling) {
  if (sampling.init) {
    const auto [seed, subsequence, offset] = sampling.streams().start_of(0);
    return curand_init_line(seed, subsequence, offset);
  }
  return library_of(sampling.layout).replay(sampling, 0, 0);
}

Row answer_row(const RowSpec& spec) {
  const Sampling& sampling = spec.sampling;
  Row row;
  row.add("gen", name(sampling.generator))
      .add("layout", name(sampling.layout))
      .add("seed", Decimal{sampling.seed})
      .add("subsequence", Decimal{sampling.subsequence})
      .add("offset", Decimal{sampling.offset});
  add_parameters(row, spec);
  return row.add("line", line_for(sampling)).add("where", spec.where);
}

Exit say_no(Writer& writer, const std::string& why) {
  if (writer.prose()) print_line("{}", why);
  writer.finish(Row{}.add("found", false));
  if (!writer.prose()) warn(why);
  return Exit::no;
}

// Moves the row to a position from which these words come next, if there is one and it hits there.
bool place_witness(Session& session, Entry& entry, std::span<const u32> words) {
  const Request& request = session.request;
  Sampling sampling = entry.spec.sampling;
  const bool is_free = sampling.generator == invertible_generator && sampling.layout == Layout{} &&
                       !request.subsequence && request.offsets.empty() && !request.init;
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

Exit say_placed(Writer& writer, bool is_quiet, const RowSpec& spec, const theory::Proof& proof) {
  const std::string why = fmt::format(
      "the chance is at most {}, too small to search seeds for, so the words {:#x} were placed",
      one_in(proof.high), fmt::join(proof.witness, ","));
  if (writer.prose()) {
    print_line("after this line, {} holds for the first sample (verified)\n\n  {}\n",
               question_text(*spec.where, spec), line_for(spec.sampling));
    print_detail("method", why);
  } else {
    // A bare seed would miss without its subsequence and offset.
    if (is_quiet) print_line("{}", line_for(spec.sampling));
    if (!is_quiet) writer.write(answer_row(spec));
    warn(why + "; the seed needs its subsequence and offset");
  }
  writer.finish(Row{}.add("found", true));
  return Exit::done;
}

Exit force_words(Session& session) {
  const Request& request = session.request;
  const std::vector<u32>& words = request.words;
  RowSpec spec = session.sweep({.n = 1, .draws_a_run = false})[0].spec;
  Writer writer(request.output, "force", answer_row(spec).names(), "line", {});
  const std::string listed = fmt::format("{:#x}", fmt::join(words, ", "));
  Sampling& sampling = spec.sampling;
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
               invertible_title, listed, line_for(sampling));
  } else {
    writer.write(answer_row(spec));
  }
  writer.finish(Row{}.add("found", true));
  return Exit::done;
}

}  // namespace

Exit force(Session& session) {
  const Request& request = session.request;
  if (!request.words.empty()) return force_words(session);
  Entry entry =
      session.sweep({.n = 1, .where = SweepOptions::Where::first_edge, .draws_a_run = false})[0];
  RowSpec& spec = entry.spec;
  const Sampling from = spec.sampling, seeds = first_samples_by_seed(from);
  Writer writer(request.output, "force", answer_row(spec).names(), "seed", {});

  Program program = with_leaves(
      *entry.plan.program, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op == Op::draw) return std::nullopt;
        return graph.constant(
            static_cast<i64>(leaf.op == Op::thread ? from.lattice().place(0).stream : 0));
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
                      seeds, {.hits = 1, .analysis = &analysis});
  run.progress.total = 0;
  std::optional<u64> found;
  u64 searched = 0;
  const auto search_to = [&](u64 end) {
    try {
      searched = run.first(1, engine::indices_between(searched, end),
                           [&](const Hit& hit) { found = hit.index; });
    } catch (const FaultError& error) {
      throw FaultError(fmt::format("with seed {}", from.seed + error.index), error.index,
                       error.fault);
    }
  };
  // A proof can take seconds, so the first seeds get their chance before it.
  search_to(std::min(seeds.n, seeds_before_proof));
  const std::string question = question_text(*spec.where, spec);
  if (!found) {
    engine::complete(session, entry, analysis, *entry.plan.side, {});
    const u64 effort = request.effort.value_or(theory::default_effort / 20);
    const theory::Proof proof = analysis.prove({effort});
    if (proof.verdict == theory::Verdict::never)
      return say_no(writer, question + " never holds for the first sample, whatever the seed");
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
    if (const double seconds = run.rough_seconds(1 / proof.high);
        seconds > longest_search_seconds) {
      if (place_witness(session, entry, proof.witness))
        return say_placed(writer, request.output.quiet, spec, proof);
      warn(fmt::format("the chance is at most {}, so this search may take {} or more",
                       one_in(proof.high), duration_text(seconds)));
    }
    if (searched < seeds.n) search_to(seeds.n);
  }
  if (!found && interrupted()) {
    say_no(writer, fmt::format("interrupted: no seed so far will do; go on with --seed {}",
                               from.seed + searched));
    return Exit::interrupted;
  }
  if (!found)
    return say_no(writer, fmt::format("no seed from {} up makes {} hold; try a lower --seed",
                                      from.seed, question));

  spec.sampling.seed += *found;
  const Program& original = *entry.plan.program;
  if (engine::value_at(session.machine, *entry.plan.side, original, spec.sampling, *original.where,
                       0)
          .bits == 0) {
    throw Failure("seed {} was found, but does not hold when run alone; please report a bug",
                  spec.sampling.seed);
  }
  if (const auto seed = spec.sampling.degenerate_seed()) warn(degeneracy_of(*seed));
  if (writer.prose()) {
    print_line("seed {} makes {} hold for the first sample (verified)\n\n  {}\n",
               spec.sampling.seed, question, line_for(spec.sampling));
    print_detail("stream", fmt::format("{}, the smallest such seed from {} up",
                                       name(from.generator), from.seed));
    print_provenance(entry.ran, run.progress.done, "seeds");
  } else {
    writer.write(answer_row(spec));
  }
  Row summary;
  add_provenance(summary.add("found", true), entry.ran, run.progress.done);
  writer.finish(summary);
  return Exit::done;
}

}  // namespace rngcount
