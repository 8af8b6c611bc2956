#include "commands/count/records.hpp"

namespace rngcount {

Record count_record(const Entry& entry, const engine::Total& total, std::optional<double> p_value,
                    const Record& more) {
  const std::optional<stats::Probability> chance = entry.theory.chance();
  const stats::Interval rate = stats::clopper_pearson(total.count, total.done);
  const auto if_independent = [&](const Cell& cell) { return entry.shared_draws ? Cell() : cell; };
  Record record;
  add_sampling(record, entry.spec.sampling);
  add_parameters(record, entry.spec);
  record.add("n_done", total.done)
      .add("count", total.count)
      .add("probability", chance ? Cell(chance->p) : Cell())
      .add("expected", chance ? Cell(chance->p * static_cast<double>(total.done)) : Cell())
      .add("p_value", if_independent(p_value))
      .add("rate_low", if_independent(rate.low))
      .add("rate_high", if_independent(rate.high))
      .add("theory", chance ? Cell(name(entry.theory.kind)) : Cell());
  add_shared_draws(record, entry);
  add_provenance(record, total.ran, total.done);
  record.cells.insert(record.cells.end(), more.cells.begin(), more.cells.end());
  const std::string models = library_of(entry.spec.sampling.layout).call(entry.spec.sampling);
  return record.add("depends_on_fusing", entry.theory.depends_on_fusing)
      .add("models", models.empty() ? Cell() : Cell(models))
      .add("where", entry.spec.where);
}

void check_count(const Request& request, SweepTable& table, const Entry& entry, std::size_t row) {
  const engine::Total total = table.totals[row];
  const bool complete = total.done == entry.spec.sampling.samples();
  if (request.expect && (!complete || total.count != *request.expect)) {
    table.complain(fmt::format("--expect {}: {} {}", *request.expect, table.row_name(row),
                               complete ? fmt::format("counted {}", total.count) : "is partial"));
  }
  table.check_twins(row, std::to_string(total.count));
}

}  // namespace rngcount
