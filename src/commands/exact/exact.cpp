#include "commands/commands.hpp"
#include "commands/exact/report.hpp"

namespace rngcount {
namespace {

// The count if the compiler does not fuse, where that differs.
std::optional<u64> unfused_words(Session& session, const ExactAnswer& answer,
                                 const CaseRunner& run_cases) {
  const Range bounds = answer.where.words.value();
  if (!answer.entry.plan.program->fused || !answer.where.doubts.fusing || bounds.size() == 1)
    return std::nullopt;
  RowSpec spec = answer.entry.spec;
  spec.flags.fmad = false;
  const Outcomes unfused = outcomes_of(session.compile(spec), spec.sampling.generator).value();
  const Partition parts = partition(unfused);
  try {
    const u64 words = census_cases(unfused, parts) > max_cases
                          ? answer.census->words
                          : count_words(unfused, parts, run_cases);
    return words != answer.census->words ? std::optional(words) : std::nullopt;
  } catch (const FaultError&) {
    warn("with --no-fmad this expression faults for some word; run it so to see which");
    return std::nullopt;
  }
}

// Nothing if the cases are too many to try.
std::optional<ExactAnswer> answer_by_words(Session& session, Entry& entry, const Outcomes& outcomes,
                                           u64 effort) {
  const Program& program = *entry.plan.program;
  const Partition parts = partition(outcomes);
  const u64 cases = census_cases(outcomes, parts);
  const u64 value_cases =
      program.value ? census_cases(outcomes, {{}, unite(parts.holds, parts.undecided)}) : 0;
  if (std::max(cases, value_cases) > max_cases) return std::nullopt;
  const CaseRunner run_cases = engine::case_runner(
      session, entry, 2 * cases + value_cases, [&](const CaseRunner& rehearsal) {
        take_census(outcomes, parts, shown_ranges, rehearsal);
        if (cases >= theory::many_cases) count_words(outcomes, parts, rehearsal);
        if (program.value) value_census(outcomes, rehearsal);
      });

  const theory::ProofOptions options{effort, run_cases, entry.plan.backend == BackendChoice::gpu};
  ExactAnswer answer{.entry = entry,
                     .census = take_census(outcomes, parts, shown_ranges, run_cases),
                     .of = outcomes.domain.size()};
  answer.where = theory::prove_words(outcomes, *answer.census, options);
  answer.unfused_words = unfused_words(session, answer, run_cases);
  if (program.value) {
    answer.values = value_census(outcomes, run_cases);
    const Outcomes bad = outcomes_of(theory::non_finite(program), outcomes.generator).value();
    const Census census = answer.claimed_words() == 0
                              ? Census{}
                              : take_census(bad, partition(bad), shown_ranges, run_cases);
    answer.non_finite = theory::prove_words(bad, census, options);
  }
  return answer;
}

// A hit that needs many passes of a loop is more easily met than proved.
void seek_witness(Session& session, Entry& entry, const Program& program, theory::Proof& proof) {
  if (proof.verdict != theory::Verdict::unknown || !program.walks() ||
      math_of(program) != Math::exact)
    return;
  if (const auto words =
          engine::seek_witness(session.machine, program, entry.spec.sampling.generator)) {
    proof.witness = *words;
    proof.verdict = theory::Verdict::possible;
  }
}

ExactAnswer work_out(Session& session, Entry& entry) {
  const Program& program = *entry.plan.program;
  const Generator generator = entry.spec.sampling.generator;
  const u64 effort = session.request.effort.value_or(theory::default_effort);
  const std::optional<Outcomes> outcomes = outcomes_of(program, generator);
  if (std::optional<ExactAnswer> answer =
          outcomes ? answer_by_words(session, entry, *outcomes, effort) : std::nullopt) {
    if (program.draws.size() <= 1) return *answer;
    // With several draws, a count of words would not say which draw it means.
    answer->census.reset();
    answer->unfused_words.reset();
    answer->where.words.reset();
    if (answer->non_finite) answer->non_finite->words.reset();
    return *answer;
  }

  const u64 share = program.value ? effort / 2 : effort;
  ExactAnswer answer{entry, theory::prove_boxes(program, generator, share)};
  seek_witness(session, entry, program, answer.where);
  if (program.value) {
    const Program bad = theory::non_finite(program);
    seek_witness(session, entry, bad,
                 answer.non_finite.emplace(theory::prove_boxes(bad, generator, share)));
    const auto [least, greatest] = theory::value_bounds(program, generator, share / 2);
    answer.values = {least, greatest};
  }
  return answer;
}

bool rests_on_math(const theory::Proof& proof) {
  return proof.words && proof.words->size() > 1 &&
         (!proof.is_finished || !proof.doubts.functions.empty());
}

void check(const Request& request, const ExactAnswer& answer, SweepTable& table) {
  const RowSpec& spec = answer.entry.spec;
  const auto complain = [&](std::string_view option, auto wanted) {
    table.complain(fmt::format("{} {}: {} under {} {}", option, wanted,
                               question_text(spec.value.value_or(spec.where.value_or("")), spec),
                               name(spec.sampling.generator), claim_text(answer)));
  };
  const theory::Proof& claim = answer.claim();
  if (request.expect && (*request.expect == 0 ? claim.verdict != theory::Verdict::never
                                              : answer.claimed_words() != request.expect))
    complain("--expect", *request.expect);
  if (request.expect_below && claim.high >= *request.expect_below)
    complain("--expect-below", *request.expect_below);
}

}  // namespace

Exit exact(Session& session) {
  const Request& request = session.request;
  std::vector<Entry> rows = session.sweep(
      {.n = 0,
       .where = request.value ? SweepOptions::Where::none : SweepOptions::Where::first_usual,
       .draws_a_run = false});
  bool several_draws = false;
  for (const Entry& row : rows) {
    const Program& program = *row.plan.program;
    if (reads_place(program) || (program.compiled && program.compiled->reads_grid))
      throw UsageError(
          "exact answers for the draws of any sample, and this expression reads i, t or its place "
          "in the grid; give it with -D, or estimate with `rngcount count`");
    several_draws = several_draws || program.draws.size() > 1 ||
                    !outcomes_of(program, row.spec.sampling.generator);
  }
  if (several_draws && request.expect.value_or(0) != 0)
    throw UsageError(
        "--expect {} counts the words of one draw; for several, use --expect 0 or --expect-below",
        *request.expect);
  Writer writer(request.output, "exact", exact_record(request, {rows[0]}).names(), "answer",
                exact_text_fields(request, several_draws));
  SweepTable table(request, rows);
  Pacer pacer(request.output.format);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (interrupted()) throw Interrupted{};
    const ExactAnswer answer = work_out(session, rows[k]);
    // `--expect 0` asks for a proof, which holds on every back end.
    if (request.expect != 0U)
      engine::check_expectable(session, rows[k], [&] { return !rests_on_math(answer.claim()); });
    check(request, answer, table);
    table.check_twins(k, std::to_string(answer.claimed_words().value_or(0)));
    if (rows.size() == 1 && writer.prose()) {
      print_exact(request, answer);
    } else {
      writer.write(exact_record(request, answer));
      pacer.show(writer);
    }
  }
  writer.finish();
  return table.status(Exit::done);
}

}  // namespace rngcount
