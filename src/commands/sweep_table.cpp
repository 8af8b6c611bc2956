#include "commands/sweep_table.hpp"

#include <fmt/ranges.h>

#include "support/ascii.hpp"

namespace rngcount {
namespace {

constexpr std::size_t most_complaints = 20;
constexpr std::size_t most_partial_rows = 4;

std::string theory_remark(Theory::Kind kind) {
  if (kind == Theory::Kind::normal) return "for a normal draw, what an ideal normal would give";
  if (kind == Theory::Kind::bounded) return "for several draws, from proved bounds";
  if (kind == Theory::Kind::given) return "from --probability";
  return kind == Theory::Kind::left_out ? "where so small a run leaves it out, see `rngcount exact`"
                                        : "";
}

}  // namespace

std::string identity_of(const RowSpec& spec) {
  const Sampling& s = spec.sampling;
  std::string text = fmt::format("{} {} {} {} {} {} {}", name(s.generator), name(s.layout), s.seed,
                                 s.offset, s.grid.text(), s.n, spec.where.value_or(""));
  for (const Define& define : spec.defines) text += "\n" + define.literal;
  return text;
}

SweepTable::SweepTable(const Request& request, std::span<const Entry> rows, bool always_table)
    : totals(rows), request_(request), rows_(rows), always_table_(always_table) {
  const auto varies = [&](const auto& of) {
    return std::ranges::any_of(rows, [&](const Entry& row) { return of(row) != of(rows[0]); });
  };
  const auto sampling_varies = [&](auto member) {
    return varies([&](const Entry& row) { return row.spec.sampling.*member; });
  };
  const auto add_if = [&](bool wanted, const char* field) {
    if (wanted) varying_.emplace_back(field);
  };
  add_if(sampling_varies(&Sampling::layout), "layout");
  add_if(sampling_varies(&Sampling::generator) || always_table, "gen");
  add_if(request.grids.size() > 1 ||
             (request.command == Command::merge && sampling_varies(&Sampling::grid)),
         "grid");
  add_if(sampling_varies(&Sampling::seed), "seed");
  add_if(sampling_varies(&Sampling::offset), "offset");
  add_if(varies([](const Entry& row) { return row.ran.kernel; }), "kernel");
  add_if(request.backends.size() > 1, "backend");
  add_if(sampling_varies(&Sampling::n), "n");
  add_if(varies([](const Entry& row) -> const auto& { return row.spec.where; }), "where");
  for (const Define& define : rows[0].spec.defines) varying_.push_back(define_field(define.name));
}

std::vector<std::string> SweepTable::columns(const std::vector<std::string>& results) const {
  std::vector<std::string> all = varying_;
  all.insert(all.end(), results.begin(), results.end());
  return all;
}

std::size_t SweepTable::begun(const Shortfall& shortfall, std::size_t least) {
  std::size_t end = rows_.size();
  while (shortfall.status == Exit::interrupted && end > least && totals[end - 1].done == 0) --end;
  return end;
}

std::string SweepTable::row_name(std::size_t row) const {
  const Entry& entry = rows_[row];
  return fmt::format("row {} ({}; {}; n {}; {} kernel on the {})", row + 1,
                     question_text(entry.spec.where.value_or(""), entry.spec),
                     stream_text(entry.spec.sampling), entry.spec.sampling.n,
                     name(entry.ran.kernel), name(entry.ran.side));
}

void SweepTable::check_twins(std::size_t row, const std::string& result) {
  const bool has_twins = request_.kernels.size() > 1 || request_.backends.size() > 1 ||
                         request_.command == Command::merge;
  if (!has_twins || !rows_[row].state.todo.empty()) return;
  const std::string identity =
      fmt::format("{} {} {}", rows_[row].ran.math, totals[row].done, identity_of(rows_[row].spec));
  const auto& [twin, its_result] = first_results_.try_emplace(identity, row, result).first->second;
  if (its_result == result) return;
  complain(fmt::format("these must agree, so please report a bug: {} counted {}, but {} counted {}",
                       row_name(twin), abridged(its_result), row_name(row), abridged(result)));
}

// The table has no column for how far a row got, since that is not known when it starts.
void SweepTable::print_partial(std::size_t shown, const Shortfall& shortfall) {
  print_detail("partial", shortfall.reason);
  std::size_t partial = 0;
  for (std::size_t k = 0; k < shown; ++k) {
    const u64 done = totals[k].done;
    if (done != rows_[k].spec.sampling.samples() && ++partial <= most_partial_rows)
      print_detail("", fmt::format("row {} covers {}", k + 1, quantity(done, "sample")));
  }
  if (partial > most_partial_rows)
    print_detail("", fmt::format("and so on for {}; see the field n_done",
                                 quantity(partial - most_partial_rows, "more row")));
}

void SweepTable::print_footer(std::size_t shown, const Shortfall& shortfall) {
  const Entry& last = rows_[shown - 1];
  const Sampling& sampling = last.spec.sampling;
  std::vector<std::string> shared;
  const auto share = [&](bool wanted, const std::string& column, const auto& value,
                         bool labelled = true) {
    if (wanted && std::ranges::count(varying_, column) == 0)
      shared.push_back(labelled ? fmt::format("{} {}", column, value) : fmt::to_string(value));
  };
  const bool draws = request_.command != Command::integrate || request_.method != Method::simpson;
  const bool own_grid = library_of(sampling.layout).grid_from != Library::GridFrom::library;
  const bool one_grid = std::ranges::all_of(
      rows_, [&](const Entry& row) { return row.spec.sampling.grid == sampling.grid; });
  share(last.spec.where.has_value(), "where", printable(last.spec.where.value_or("")), false);
  share(last.spec.key.has_value(), "key", printable(last.spec.key.value_or("")));
  share(last.spec.value.has_value(), "value", printable(last.spec.value.value_or("")));
  share(draws, "gen", name(sampling.generator), false);
  share(sampling.layout != Layout{}, "layout", name(sampling.layout));
  share(draws, "seed", sampling.seed);
  share(sampling.subsequence != 0, "subsequence", sampling.subsequence);
  share(sampling.offset != 0, "offset", sampling.offset);
  if (sampling.init) share(true, "init", '(' + printable(sampling.init->text) + ')');
  share(draws && own_grid && one_grid, "grid", sampling.grid.text());
  share(true, "n", grouped(sampling.n));
  share(sampling.calls != 1, "calls", sampling.calls);
  share(!last.spec.flags.fmad, "fmad", "unfused", false);
  share(last.ran.kernel == Kernel::reference, "kernel", "reference kernel", false);
  print_line("");
  if (!shortfall.reason.empty()) print_partial(shown, shortfall);
  if (!shared.empty()) print_detail("all rows", fmt::format("{}", fmt::join(shared, ", ")));

  const auto print_distinct = [&](std::string_view label, const auto& text_of) {
    std::set<std::string> texts;
    for (const Entry& row : rows_.first(shown)) texts.emplace(text_of(row));
    texts.erase("");
    if (!texts.empty()) print_detail(label, printable(fmt::format("{}", fmt::join(texts, "; "))));
  };
  print_distinct("models", [](const Entry& row) { return function_of(row.spec.sampling); });
  print_distinct("expected", [](const Entry& row) { return theory_remark(row.theory.kind); });
  print_distinct(
      "fusing", [](const Entry& row) { return row.theory.depends_on_fusing ? fusing_remark : ""; });
  print_distinct("ran on", [](const Entry& row) { return row.ran.device; });
  print_distinct("math",
                 [](const Entry& row) { return row.ran.math == "exact" ? "" : row.ran.math; });
  print_distinct("no GPU", [](const Entry& row) { return row.ran.reason; });
}

void SweepTable::end_rows(Writer& writer, std::size_t shown, const Shortfall& shortfall) {
  writer.flush();
  if (writer.prose() && !is_lone_answer(writer)) print_footer(shown, shortfall);
  report_shared_draws(rows_.first(shown), writer.prose());
}

Exit SweepTable::status(Exit otherwise) const {
  for (std::size_t k = 0; k < std::min(complaints_.size(), most_complaints); ++k)
    warn(complaints_[k]);
  if (complaints_.size() > most_complaints)
    warn("and " + quantity(complaints_.size() - most_complaints, "more row"));
  return otherwise != Exit::done || complaints_.empty() ? otherwise : Exit::no;
}

}  // namespace rngcount
