#include "commands/commands.hpp"
#include "commands/sample_records.hpp"
#include "graph/moved_bits.hpp"

namespace rngcount {

Exit find(Session& session) {
  const Request& request = session.request;
  Entry entry = session.sweep({.where = SweepOptions::Where::first_usual})[0];
  SampleRecords records(request, entry);
  const Sampling& sampling = entry.spec.sampling;
  Program program = *entry.plan.program;
  program.value = MovedBits(program.graph)(*program.value);

  theory::Analysis analysis = theory::analyse(program, sampling.generator);
  engine::Run run =
      engine::prepare(session, entry, program, {.listing = {{*program.where, *program.value}}},
                      sampling, {.hits = request.limit, .analysis = &analysis});
  const u64 samples = sampling.samples(), limit = request.limit.value_or(max_samples);
  const bool has_no_words =
      analysis.theory.kind == Theory::Kind::exact && analysis.theory.words == 0;
  Pacer pacer(request.output.format);
  u64 hits = 0;
  const auto write = [&](const Hit& hit) {
    records.write(hit.index, hit.bits, run.trace_of(hit));
    ++hits;
  };
  const u64 searched = has_no_words ? samples
                                    : run.first(limit, engine::indices_between(0, samples), write,
                                                [&] { pacer.show(records.writer); });

  const bool at_limit = hits == limit && searched < samples;
  const bool partial = !at_limit && searched < samples;
  const std::string stop = at_limit  ? "stopped at --limit; there may be more"
                           : partial ? "interrupted"
                                     : "";
  const std::string unit = program.draws.size() == 1 ? "draw" : "sample";
  if (records.writer.prose()) {
    records.writer.flush();
    print_line("{}{} held for {} of {}{}\n", hits != 0 ? "\n" : "",
               question_text(*entry.spec.where, entry.spec), grouped(hits),
               searched < samples ? "the first " : "", quantity(searched, unit));
    if (!stop.empty()) print_detail("partial", stop);
    if (has_no_words && analysis.prove({}).verdict == theory::Verdict::never) {
      print_detail("proof", "it never holds, so nothing was drawn; see `rngcount exact`");
    } else if (has_no_words) {
      print_detail(
          "no proof",
          "no word satisfies it as computed here, so nothing was drawn; see `rngcount exact`");
    }
  }
  const Exit status =
      conclude(records.writer,
               Record{}.add("hits", hits).add("n_done", searched).add("stopped_early", at_limit),
               engine::interrupted_if(partial), entry, has_no_words ? 0 : searched, unit + "s");
  if (!stop.empty() && !records.writer.prose() && request.output.format != Format::json) {
    warn(fmt::format("after {} of {}, {}", grouped(searched), quantity(samples, unit), stop));
  }
  return status == Exit::done && hits == 0 ? Exit::no : status;
}

}  // namespace rngcount
