// `count`, and `compare`, which is `count` with a judge.
#include "commands/commands.hpp"
#include "commands/count/judge.hpp"
#include "engine/count_passes.hpp"

namespace rngcount {
namespace {

using engine::Total;

std::string expected_text(const Entry& entry, const Total& total) {
  const Theory& theory = entry.theory;
  const std::optional<stats::Probability> chance = theory.chance();
  if (theory.kind == Theory::Kind::left_out)
    return "not worked out for so small a run; `rngcount exact` gives the odds";
  if (!chance) return "no exact value is known; the rate below is the estimate";
  std::string odds = chance->p == 0 ? "no draws satisfy it" : one_in(chance->p);
  if (theory.kind == Theory::Kind::exact) odds = odds_text(theory.words, theory.of);
  if (theory.kind == Theory::Kind::normal) odds += " for an ideal normal";
  if (theory.kind == Theory::Kind::bounded && theory.slack != 0)
    odds += fmt::format(", to within {}%", short_real(100 * theory.slack / chance->p, 1));
  const std::string text =
      fmt::format("{} ({})", short_real(chance->p * static_cast<double>(total.done)), odds);
  if (entry.shared_draws) return text;
  return text + "; " + p_value_text(*theory.p_value(total.count, total.done));
}

std::string rate_of(const Entry& entry, const Total& total) {
  const auto [low, high] = stats::clopper_pearson(total.count, total.done);
  // As many digits as tell the ends of the interval apart.
  const int digits =
      std::clamp(static_cast<int>(2 + std::log10(high / std::max(high - low, 1e-300))), 3, 15);
  const double rate = static_cast<double>(total.count) / static_cast<double>(total.done);
  if (entry.shared_draws) return short_real(rate, digits);
  return fmt::format("{} (95% interval {} to {})", short_real(rate, digits),
                     short_real(low, digits), short_real(high, digits));
}

void print_answer(const Entry& entry, const Total& total, const Shortfall& shortfall) {
  const std::string unit =
      entry.theory.kind == Theory::Kind::unknown || entry.theory.kind == Theory::Kind::bounded
          ? "sample"
          : "draw";
  print_line("{} held for {} of {}\n", question_text(entry.spec.where.value_or(""), entry.spec),
             grouped(total.count), quantity(total.done, unit));
  print_shortfall(entry.spec.sampling.samples(), shortfall);
  print_detail("expected", expected_text(entry, total));
  if (total.done != 0) print_detail("rate", rate_of(entry, total));
  if (entry.theory.depends_on_fusing) print_detail("fusing", fusing_remark);
  print_detail("stream", stream_text(entry.spec.sampling));
  print_provenance(entry.ran, total.done, unit + "s");
}

class CountReport {
 public:
  CountReport(const Request& request, std::span<const Entry> rows, bool judged)
      : request_(request),
        rows_(rows),
        judge_(judged ? std::make_optional<Judge>(rows) : std::nullopt),
        table_(request, rows, judged),
        writer_(request.output, name(request.command), row_of(rows[0], {}).names(), "count",
                text_fields()),
        single_(rows.size() == 1 && !judged && writer_.prose()) {}

  // Writes the rows before `end`, which are final.
  void write(std::size_t end) {
    for (; written_ < end; ++written_) {
      const Total total = table_.totals[written_];
      check(written_, total);
      if (judge_) judge_->record(rows_[written_], total);
      if (!single_) writer_.write(row_of(rows_[written_], total));
    }
    pacer_.show(writer_);
  }

  // Writes the rest, as far as anything was done.
  Exit finish(const Shortfall& shortfall) {
    write(table_.begun(shortfall, std::max<std::size_t>(written_, 1)));
    writer_.flush();
    if (single_) {
      print_answer(rows_[0], table_.totals[0], shortfall);
    } else if (writer_.prose()) {
      table_.print_footer(written_, shortfall);
    }
    report_shared_draws(rows_.first(written_), writer_.prose());
    Row summary;
    summary.add("rows", written_);
    if (judge_) judge_->conclude(summary, writer_.prose());
    return table_.status(conclude(writer_, summary, shortfall));
  }

 private:
  Row row_of(const Entry& entry, const Total& total) const {
    const std::optional<stats::Probability> chance = entry.theory.chance();
    const stats::Interval rate = stats::clopper_pearson(total.count, total.done);
    const auto if_independent = [&](Cell cell) { return entry.shared_draws ? Cell() : cell; };
    Row row;
    add_sampling(row, entry.spec.sampling);
    add_parameters(row, entry.spec);
    row.add("n_done", total.done)
        .add("count", total.count)
        .add("probability", chance ? Cell(chance->p) : Cell())
        .add("expected", chance ? Cell(chance->p * static_cast<double>(total.done)) : Cell())
        .add("p_value", if_independent(entry.theory.p_value(total.count, total.done)))
        .add("rate_low", if_independent(rate.low))
        .add("rate_high", if_independent(rate.high))
        .add("theory", chance ? Cell(name(entry.theory.kind)) : Cell());
    add_shared_draws(row, entry);
    add_provenance(row, total.ran, total.done);
    if (judge_) judge_->add_fields(row, entry, total);
    const std::string models = library_of(entry.spec.sampling.layout).call(entry.spec.sampling);
    return row.add("depends_on_fusing", entry.theory.depends_on_fusing)
        .add("models", models.empty() ? Cell() : Cell(models))
        .add("where", entry.spec.where);
  }

  std::vector<std::string> text_fields() const {
    if (judge_)
      return table_.columns({"count", "expected", "p_value", "deviation", "verdict", "speed"});
    return table_.columns({"count", "expected", "p_value", "rate_low", "rate_high", "run_seconds"});
  }

  void check(std::size_t row, const Total& total) {
    const bool complete = total.done == rows_[row].spec.sampling.samples();
    if (request_.expect && (!complete || total.count != *request_.expect)) {
      table_.complain(
          fmt::format("--expect {}: {} {}", *request_.expect, table_.row_name(row),
                      complete ? fmt::format("counted {}", total.count) : "is partial"));
    }
    table_.check_twins(row, std::to_string(total.count));
  }

  const Request& request_;
  std::span<const Entry> rows_;
  std::optional<Judge> judge_;
  SweepTable table_;
  Writer writer_;
  bool single_;
  std::size_t written_ = 0;
  Pacer pacer_{request_.output.format};
};

Exit run_sweep(Session& session, SweepOptions::Where where, bool judged) {
  std::vector<Entry> rows =
      session.sweep({.where = where, .all_generators = judged, .shares_samples = true});
  CountReport report(session.request, rows, judged);
  return report.finish(
      engine::count_all(session, rows, [&](std::size_t end) { report.write(end); }));
}

}  // namespace

Exit count(Session& session) { return run_sweep(session, SweepOptions::Where::first_edge, false); }
Exit compare(Session& session) { return run_sweep(session, SweepOptions::Where::every_edge, true); }

Exit report_counts(const Request& request, std::span<const Entry> rows, bool judged,
                   const Shortfall& shortfall) {
  return CountReport(request, rows, judged).finish(shortfall);
}

}  // namespace rngcount
