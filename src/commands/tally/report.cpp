#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/sweep_table.hpp"
#include "theory/spread.hpp"

namespace rngcount {
namespace {

std::optional<double> mean_of(const Group& group) {
  if (group.count == group.nans) return std::nullopt;
  const bool overflowed =
      !std::isfinite(group.sum.value()) && std::isfinite(group.min) && std::isfinite(group.max);
  if (overflowed) return group.min == group.max ? std::optional(group.min) : std::nullopt;
  return group.sum.value() / static_cast<double>(group.count - group.nans);
}

std::optional<double> error_of_mean(const Entry& entry, const Group& all) {
  if (entry.shared_draws) return std::nullopt;
  const u64 numbers = all.count - all.nans;
  if (numbers > 1 && all.min == all.max && std::isfinite(all.min)) return 0;
  return standard_error(entry.state.tally.sums, numbers);
}

// A key that theory allows but no sample had gets no record, but counts in the test.
struct Expectation {
  std::vector<double> of_group;
  std::optional<stats::ChiSquare> test;
};

Expectation expectation_of(const Entry& entry) {
  const Theory& theory = entry.theory;
  if (!theory.chance()) return {};
  const double per_word = static_cast<double>(entry.done) / static_cast<double>(theory.of);
  const std::vector<Group>& groups = entry.state.tally.groups;
  Expectation expectation{std::vector<double>(groups.size()), {}};
  std::vector<u64> observed;
  std::vector<double> expected;
  observed.reserve(theory.keys.size() + 1);
  expected.reserve(theory.keys.size() + 1);
  u64 left = entry.done;
  auto group = groups.begin();
  for (const auto& [key, words] : theory.keys) {
    while (group != groups.end() && group->key < key) ++group;
    const bool seen = group != groups.end() && group->key == key;
    expected.push_back(static_cast<double>(words) * per_word);
    left -= observed.emplace_back(seen ? group->count : 0);
    if (seen)
      expectation.of_group[static_cast<std::size_t>(group - groups.begin())] = expected.back();
  }
  // The samples that --where left out are one more cell.
  observed.push_back(left);
  expected.push_back(static_cast<double>(theory.of - theory.words) * per_word);
  if (!entry.shared_draws) expectation.test = stats::chi_square(observed, expected);
  return expectation;
}

// The fields that `set_group` fills.
Record group_fields(const Entry& entry) {
  Record record;
  for (const char* name : {"key", "count", "expected", "sum", "mean", "min", "max", "nans"})
    record.add(name, {});
  if (!entry.spec.key) record.add("standard_error", {});
  return record;
}

// There may be millions of groups, so one record keeps its names and only its values change.
void set_group(Record& record, const Entry& entry, const Group& group,
               std::optional<double> expected) {
  auto cell = record.cells.begin();
  const auto set_next = [&](const auto& value, bool known = true) {
    (cell++)->second = known ? Cell(value) : Cell();
  };
  const bool any = group.count != group.nans;
  set_next(group.key, entry.spec.key.has_value());
  set_next(group.count);
  set_next(expected);
  if (!entry.spec.value) return;
  set_next(group.sum.value());
  set_next(mean_of(group));
  set_next(group.min, any);
  set_next(group.max, any);
  set_next(group.nans);
  if (!entry.spec.key) set_next(error_of_mean(entry, group));
}

// The records of a sweep also carry what a single tally has in its summary.
Record record_for(const Entry& entry, bool swept,
                  const std::optional<stats::ChiSquare>& test = {}) {
  Record record = group_fields(entry);
  add_sampling(record, entry.spec.sampling);
  add_parameters(record.add("n_done", entry.done), entry.spec);
  add_shared_draws(record, entry);
  if (swept) {
    report_chi_square(test, record, false);
    add_provenance(record, entry.ran, entry.done);
  }
  return record.add("where", entry.spec.where)
      .add("key_expression", entry.spec.key)
      .add("expression", entry.spec.value);
}

// The columns that must go, for the rest and a chart to fit the terminal.
std::vector<std::string> crowded_out(const Entry& entry) {
  const std::vector<Group>& groups = entry.state.tally.groups;
  if (!entry.spec.key || !entry.spec.value || groups.empty() || !output_is_terminal()) return {};
  constexpr std::size_t real = 13, least_chart = 6;
  const auto width = [](auto number) { return fmt::formatted_size("{}", number) * 4 / 3 + 2; };
  const std::size_t count = width(std::ranges::max(groups, {}, &Group::count).count);
  const std::size_t expected = entry.theory.chance() ? count : 0;
  const std::size_t needed = std::max(width(groups.front().key), width(groups.back().key)) +
                             2 * count + expected + real + least_chart;
  if (needed + 2 * real <= terminal_width()) return {};
  if (needed <= terminal_width() || expected == 0) return {"min", "max"};
  return {"expected", "min", "max"};
}

std::vector<std::string> text_fields(const Request& request, std::span<const Entry> rows) {
  const RowSpec& spec = rows[0].spec;
  if (!spec.key) return {"count", "sum", "mean", "standard_error", "min", "max", "nans"};
  const bool expects =
      std::ranges::any_of(rows, [](const Entry& row) { return row.theory.chance().has_value(); });
  const auto has_nans = [](const Entry& row) {
    return std::ranges::any_of(row.state.tally.groups, &Group::nans);
  };
  std::vector<std::string> fields{"key", "count"};
  if (expects) fields.emplace_back("expected");
  if (spec.value) fields.insert(fields.end(), {"sum", "mean", "min", "max"});
  if (std::ranges::any_of(rows, has_nans)) fields.emplace_back("nans");
  if (expects && rows.size() > 1) fields.emplace_back("p_value");
  if (rows.size() == 1 && request.output.header) {
    for (const std::string& field : crowded_out(rows[0])) std::erase(fields, field);
  }
  return fields;
}

Writer writer_for(const Request& request, std::span<const Entry> rows) {
  const RowSpec& spec = rows[0].spec;
  const bool swept = rows.size() > 1;
  const std::vector<std::string> fields = text_fields(request, rows);
  const char* const result = !spec.key                            ? "mean"
                             : spec.value && request.output.quiet ? "sum"
                                                                  : "count";
  return {request.output, name(request.command), record_for(rows[0], swept).names(), result,
          swept ? SweepTable(request, rows).columns(fields) : fields};
}

// Writes a record for each group, and returns their total.
Group write_groups(Writer& writer, const Request& request, const Entry& entry,
                   const Expectation& expectation, bool swept) {
  const std::vector<Group>& groups = entry.state.tally.groups;
  Group total;
  u64 most = 0;
  for (const Group& group : groups) {
    total.add(group);
    most = std::max(most, group.count);
  }
  Record record = record_for(entry, swept, expectation.test);
  for (std::size_t k = 0; entry.spec.key && k < groups.size(); ++k) {
    set_group(record, entry, groups[k],
              expectation.of_group.empty() ? std::nullopt : std::optional(expectation.of_group[k]));
    const double bar = static_cast<double>(groups[k].count) / static_cast<double>(most);
    writer.write(record, swept ? std::nullopt : std::optional(bar));
  }
  if (!entry.spec.key && (swept || !writer.prose())) {
    set_group(record, entry, total, {});
    writer.write(record);
  }
  if (total.nans != 0 && request.output.quiet)
    warn("the result leaves out " + quantity(total.nans, "NaN"));
  return total;
}

void print_totals(const Entry& entry, const Group& total, const Shortfall& shortfall) {
  const std::size_t keys = entry.state.tally.groups.size();
  const std::optional<double> mean = entry.spec.value ? mean_of(total) : std::nullopt;
  if (!entry.spec.key) {
    print_line("the mean of {} is {}\n", question_text(entry.spec.value.value_or(""), entry.spec),
               mean ? fmt::to_string(*mean) : "unknown");
    if (const auto error = error_of_mean(entry, total))
      print_detail("error", short_real(*error, 2) + " (one standard error)");
  } else if (keys != 0) {
    print_line("");
  }
  print_shortfall(entry.spec.sampling.samples(), shortfall);
  print_detail("total",
               fmt::format("{} of {}{}", grouped(total.count), quantity(entry.done, "draw"),
                           entry.spec.key ? ", in " + quantity(keys, "key") : ""));
  if (total.nans != 0)
    print_detail("NaNs", grouped(total.nans) + ", which the sums, means and extremes leave out");
  if (entry.spec.value && total.count != total.nans) {
    const std::string remark = !mean            ? "; it overflows a double, so scale --value down"
                               : entry.spec.key ? "; mean " + short_real(*mean, 12)
                                                : "";
    print_detail("sum", short_real(total.sum.value(), 12) + remark);
    print_detail("range",
                 fmt::format("{} to {}", short_real(total.min, 9), short_real(total.max, 9)));
  }
  if (entry.theory.kind == Theory::Kind::left_out)
    print_detail("expected", "not worked out for so small a run; raise --n to 1e9");
  if (const auto fields = crowded_out(entry); !fields.empty())
    print_detail("no room", fmt::format("for {}; --fields shows them", fmt::join(fields, ", ")));
}

Exit report_one(Writer& writer, const Request& request, const Entry& entry,
                const Shortfall& shortfall) {
  const Expectation expectation = expectation_of(entry);
  const Group total = write_groups(writer, request, entry, expectation, false);
  writer.flush();
  Record summary;
  summary.add("keys", entry.state.tally.groups.size())
      .add("n", entry.spec.sampling.samples())
      .add("n_done", entry.done)
      .add("count", total.count);
  if (entry.spec.value)
    summary.add("sum", total.sum.value()).add("mean", mean_of(total)).add("nans", total.nans);
  if (writer.prose()) print_totals(entry, total, shortfall);
  report_chi_square(expectation.test, summary, writer.prose());
  report_shared_draws({&entry, 1}, writer.prose());
  return conclude(writer, summary, shortfall, entry, entry.done, "draws");
}

}  // namespace

Exit report_tallies(const Request& request, std::span<const Entry> rows,
                    const Shortfall& shortfall) {
  Writer writer = writer_for(request, rows);
  if (rows.size() == 1) return report_one(writer, request, rows[0], shortfall);
  SweepTable table(request, rows);
  const std::size_t shown = table.begun(shortfall);
  for (std::size_t k = 0; k < shown; ++k) {
    write_groups(writer, request, rows[k], expectation_of(rows[k]), true);
    std::string counts;
    for (const Group& group : rows[k].state.tally.groups)
      counts += fmt::format("{}:{} ", group.key, group.count);
    table.check_twins(k, counts);
  }
  table.end_rows(writer, shown, shortfall);
  return table.status(conclude(writer, Record{}.add("rows", shown), shortfall));
}

void check_tally_output(const Request& request, std::span<const Entry> rows) {
  writer_for(request, rows);
}

}  // namespace rngcount
