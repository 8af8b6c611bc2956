#include "commands/commands.hpp"
#include "graph/term.hpp"
#include "theory/spread.hpp"

namespace rngcount {
namespace {

Outputs outputs_of(Program& program, Generator generator) {
  Graph& graph = program.graph;
  const NodeId where = program.condition();
  Outputs outputs{.grouping = {{where, program.key.value_or(graph.constant(i64{0})), {}}}};
  if (program.value) outputs.grouping->value = graph.cast(*program.value, Type::f64);
  if (const auto value = outputs.grouping->value; value && !program.key) {
    const Term counts = Term{&graph, where} && !apply(Op::isnan, {&graph, *value});
    sum_deviations(program, generator, counts.id, *value, outputs);
  }
  return outputs;
}

}  // namespace

Exit tally(Session& session) {
  const Request& request = session.request;
  std::vector<Entry> rows = session.sweep({});
  check_tally_output(request, rows);
  engine::ResumableRun resumable(session, rows);
  const engine::Shortfall shortfall = resumable.work([&] {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      Entry& row = rows[k];
      const Sampling sampling = row.spec.sampling;
      std::optional<theory::Analysis> analysis;
      if (request.key && session.shows_theory() && (row.done == 0 || !row.theory.chance()))
        analysis.emplace(theory::analyse(*row.plan.program, sampling.generator));
      Program program = *row.plan.program;
      const Outputs outputs = outputs_of(program, sampling.generator);
      engine::Run run = engine::prepare(session, row, program, outputs, sampling,
                                        {.samples = samples_in(sampling.lattice(), row.state.todo),
                                         .analysis = analysis ? &*analysis : nullptr});
      resumable.run(run, std::array{k});
    }
  });
  return report_tallies(request, rows, shortfall);
}

}  // namespace rngcount
