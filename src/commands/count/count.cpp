#include "commands/commands.hpp"
#include "commands/count/records.hpp"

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
  if (theory.kind == Theory::Kind::given) odds += ", as --probability says";
  if (theory.kind == Theory::Kind::normal) odds += " for an ideal normal";
  if (theory.kind == Theory::Kind::bounded && theory.slack != 0)
    odds += fmt::format(", to within {}%", short_real(100 * theory.slack / chance->p, 1));
  std::string text =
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

bool reads_one_draw(Theory::Kind kind) {
  using enum Theory::Kind;
  return kind == exact || kind == left_out || kind == normal;
}

void print_answer(const Entry& entry, const Total& total, const Shortfall& shortfall) {
  const std::string unit = reads_one_draw(entry.theory.kind) ? "draw" : "sample";
  print_line("{} held for {} of {}\n", question_text(entry.spec.where.value_or(""), entry.spec),
             grouped(total.count), quantity(total.done, unit));
  print_shortfall(entry.spec.sampling.samples(), shortfall);
  print_detail("expected", expected_text(entry, total));
  if (total.done != 0) print_detail("rate", rate_of(entry, total));
  if (entry.theory.depends_on_fusing) print_detail("fusing", fusing_remark);
  print_detail("stream", stream_text(entry.spec.sampling));
  print_provenance(entry.ran, total.done, unit + "s");
}

Record record_of(const Entry& entry, const Total& total) {
  return count_record(entry, total, entry.theory.p_value(total.count, total.done));
}

class CountReport {
 public:
  CountReport(const Request& request, std::span<const Entry> rows)
      : request_(request),
        rows_(rows),
        table_(request, rows),
        writer_(request.output, name(request.command),
                record_of(rows[0], {.ran = rows[0].ran}).names(), "count",
                table_.columns(
                    {"count", "expected", "p_value", "rate_low", "rate_high", "run_seconds"})) {}

  // Writes the rows before `end`, which are final.
  void write(std::size_t end) {
    for (; written_ < end; ++written_) {
      check_count(request_, table_, rows_[written_], written_);
      if (!table_.is_lone_answer(writer_))
        writer_.write(record_of(rows_[written_], table_.totals[written_]));
    }
    pacer_.show(writer_);
  }

  // Writes the rest, as far as anything was done.
  Exit finish(const Shortfall& shortfall) {
    write(table_.begun(shortfall, std::max<std::size_t>(written_, 1)));
    if (table_.is_lone_answer(writer_)) print_answer(rows_[0], table_.totals[0], shortfall);
    table_.end_rows(writer_, written_, shortfall);
    return table_.status(conclude(writer_, Record{}.add("rows", written_), shortfall));
  }

 private:
  const Request& request_;
  std::span<const Entry> rows_;
  SweepTable table_;
  Writer writer_;
  std::size_t written_ = 0;
  Pacer pacer_{request_.output.format};
};

}  // namespace

Exit count(Session& session) {
  std::vector<Entry> rows =
      session.sweep({.where = SweepOptions::Where::first_usual, .shares_samples = true});
  CountReport report(session.request, rows);
  return report.finish(
      engine::count_all(session, rows, [&](std::size_t end) { report.write(end); }));
}

Exit report_counts(const Request& request, std::span<const Entry> rows,
                   const Shortfall& shortfall) {
  return CountReport(request, rows).finish(shortfall);
}

}  // namespace rngcount
