// `compare`, which is `count` with a table of the generators before it, and a judge.
#include <numeric>

#include "commands/commands.hpp"
#include "commands/count/generator_table.hpp"
#include "commands/count/judge.hpp"
#include "commands/count/records.hpp"

namespace rngcount {
namespace {

Record judged_record(const Entry& entry, const engine::Total& total, const Judgement& found) {
  const std::optional<double> rate = total.ran.rate(total.done);
  Record more;
  more.add("z_score", found.z_score)
      .add("verdict", name(found.grade))
      .add("deviation", found.z_score ? Cell(deviation_bar(*found.z_score)) : Cell())
      .add("speed", rate ? Cell(rate_text(*rate) + "/s") : Cell());
  return count_record(entry, total, found.p_value, more)
      .add("against", found.p_value ? Cell(found.against_others ? "others" : "theory") : Cell());
}

// For people, a question is named once, and figures keep only the digits that matter.
void shorten(Record& record, bool repeats_question) {
  for (auto& [field, cell] : record.cells) {
    double* const figure = std::get_if<double>(&cell.value);
    if (field == "where" && repeats_question) cell = "";
    if (figure == nullptr || (field != "expected" && field != "p_value")) continue;
    const std::string digits = fmt::format("{:.{}g}", *figure, field == "expected" ? 3 : 2);
    *figure = *figure >= 100 ? std::round(*figure) : std::strtod(digits.c_str(), nullptr);
  }
}

// For each of the rows, the first row that asks the same question.
std::vector<std::size_t> first_askers(std::span<const Entry> rows) {
  std::map<std::string, std::size_t> first;
  std::vector<std::size_t> askers;
  for (const Entry& row : rows) {
    const std::string question = question_text(row.spec.where.value_or(""), row.spec);
    askers.push_back(first.try_emplace(question, askers.size()).first->second);
  }
  return askers;
}

class Comparison {
 public:
  Comparison(const Request& request, std::span<const Entry> rows)
      : request_(request),
        rows_(rows),
        table_(request, rows, true),
        judge_(rows, table_.totals),
        writer_(request.output, name(request.command),
                judged_record(rows[0], {.ran = rows[0].ran}, {}).names(), "count", text_fields()),
        is_table_(request.output.format == Format::text && !request.output.quiet) {}

  // The rows before `end` are final. A table waits for all, to group them and to line them up.
  void write(std::size_t end) {
    if (is_table_) return;
    while (written_ < end && !Judge::needs_others(rows_[written_]))
      writer_.write(checked_record(written_++));
    writer_.flush();
  }

  // Writes the rest, as far as anything was done.
  Exit finish(const Shortfall& shortfall) {
    const std::size_t shown = table_.begun(shortfall, std::max<std::size_t>(written_, 1));
    const bool prose = writer_.prose();
    Record summary;
    try {
      if (prose || request_.output.format == Format::json)
        summary.tables.push_back(report_generators(rows_, prose));
    } catch (const Interrupted&) {
      // The counts are still reported.
    }
    if (is_table_) {
      write_by_question(shown);
    } else {
      while (written_ < shown) writer_.write(checked_record(written_++));
    }
    table_.end_rows(writer_, shown, shortfall);
    judge_.conclude(summary.add("rows", shown), prose);
    return table_.status(conclude(writer_, summary, shortfall));
  }

 private:
  std::vector<std::string> text_fields() const {
    std::vector<std::string> fields =
        table_.columns({"count", "expected", "p_value", "deviation", "verdict"});
    std::stable_partition(fields.begin(), fields.end(),
                          [](const std::string& field) { return field == "where"; });
    return fields;
  }

  void write_by_question(std::size_t shown) {
    const std::vector<std::size_t> askers = first_askers(rows_.first(shown));
    std::vector<std::size_t> order(shown);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) { return askers[k]; });
    for (const std::size_t k : order) {
      Record record = checked_record(k);
      if (writer_.prose()) shorten(record, askers[k] != k);
      writer_.write(record);
    }
  }

  Record checked_record(std::size_t k) {
    check_count(request_, table_, rows_[k], k);
    const Judgement found = judge_.judge(k);
    if (request_.expect_ok && found.grade == Grade::flagged)
      table_.complain(fmt::format("--expect ok: {} is flagged", table_.row_name(k)));
    return judged_record(rows_[k], table_.totals[k], found);
  }

  const Request& request_;
  std::span<const Entry> rows_;
  SweepTable table_;
  Judge judge_;
  Writer writer_;
  bool is_table_;
  std::size_t written_ = 0;
};

}  // namespace

Exit compare(Session& session) {
  std::vector<Entry> rows = session.sweep(
      {.where = SweepOptions::Where::every_usual, .all_generators = true, .shares_samples = true});
  Comparison comparison(session.request, rows);
  return comparison.finish(
      engine::count_all(session, rows, [&](std::size_t end) { comparison.write(end); }));
}

Exit report_comparison(const Request& request, std::span<const Entry> rows,
                       const Shortfall& shortfall) {
  return Comparison(request, rows).finish(shortfall);
}

}  // namespace rngcount
