#include "commands/commands.hpp"
#include "commands/integrate/integrand.hpp"
#include "commands/sweep_table.hpp"

namespace rngcount {
namespace {

constexpr u64 default_points = 1'000'000;

// Every quarter of a panel must have an index that a double holds exactly.
constexpr u64 max_panels = u64{1} << 50;

u64 panels_of(const Request& request, u64 n, double width) {
  // A quotient that misses a whole number only by the rounding of its parts is that number.
  const double quotient = width / request.step.value_or(1);
  const double slack =
      4 * 0x1p-53 * (std::abs(request.from) + std::abs(request.to)) / request.step.value_or(1);
  const double whole = std::abs(quotient - std::round(quotient)) <= slack ? std::round(quotient)
                                                                          : std::ceil(quotient);
  const double panels = request.step ? std::max(whole, 1.0) : static_cast<double>(n);
  if (panels > static_cast<double>(max_panels)) {
    throw UsageError("that is more than 2^50 panels; {}",
                     request.step ? "raise --step" : "lower --n");
  }
  return static_cast<u64>(panels);
}

void print_prose(const Request& request, const Entry& entry, const Integral& integral) {
  const RowSpec& spec = entry.spec;
  const u64 n = spec.sampling.samples();
  const bool simpson = request.method == Method::simpson;
  const char* const unit = simpson ? "panels" : "points";
  const u64 done = entry.done;
  print_line("the integral of {} from {} to {} is {}\n", question_text(*spec.value, spec),
             request.from, request.to,
             integral.value && integral.converges ? fmt::to_string(*integral.value) : "unknown");
  if (done < n)
    print_detail("partial",
                 fmt::format("{} of {} {}: interrupted", grouped(done), grouped(n), unit));
  if (integral.error) {
    const std::string error = short_real(*integral.error, 2);
    print_detail("error", error + (simpson ? " (an estimate)" : " (one standard error)"));
  } else if (integral.value) {
    print_detail("error", "unknown");
  }
  if (!integral.remark.empty()) print_detail("remark", integral.remark);
  if (!integral.converges) print_detail("sum", fmt::format("{} at these points", *integral.value));
  const double step = std::abs(request.to - request.from) / static_cast<double>(n);
  print_detail("method", simpson ? fmt::format("Simpson's rule on {} of {}", quantity(n, "panel"),
                                               short_real(step, 12))
                                 : "the mean of " + quantity(done, "random point"));
  if (!simpson) print_detail("stream", stream_text(spec.sampling));
  print_provenance(entry.ran, done, unit);
}

Record record_of(const Request& request, const Entry& entry, const Integral& integral) {
  const RowSpec& spec = entry.spec;
  const u64 n = spec.sampling.samples();
  const bool simpson = request.method == Method::simpson;
  Record record;
  record.add("value", integral.value)
      .add("error", integral.error)
      .add("evaluations", integral.evaluations)
      .add("method", name(request.method))
      .add("from", request.from)
      .add("to", request.to);
  if (simpson) {
    record.add("n", n).add("step", std::abs(request.to - request.from) / static_cast<double>(n));
  } else {
    add_sampling(record, spec.sampling);
    add_shared_draws(record, entry);
  }
  add_parameters(record, spec);
  add_provenance(record.add("n_done", entry.done), entry.ran, entry.done);
  return record.add("expression", spec.value)
      .add("remark", integral.remark.empty() ? Cell() : Cell(integral.remark));
}

}  // namespace

Exit integrate(Session& session) {
  const Request& request = session.request;
  const bool simpson = request.method == Method::simpson;
  const double width = std::abs(request.to - request.from);
  if (!std::isfinite(width))
    throw UsageError("the interval is too wide for a double; narrow --from and --to");
  std::vector<Entry> rows = session.sweep({.n = default_points});
  for (Entry& row : rows) {
    if (simpson) row.spec.sampling.n = panels_of(request, row.spec.sampling.n, width);
  }
  SweepTable table(request, rows);
  const std::vector<std::string> results{"value", "error", "evaluations"};
  Writer writer(request.output, "integrate", record_of(request, rows[0], {}).names(), "value",
                rows.size() > 1 ? table.columns(results) : results);
  Pacer pacer(request.output.format);
  Shortfall shortfall;
  std::size_t shown = 0;
  for (; shown < rows.size() && shortfall.reason.empty(); ++shown) {
    Entry& row = rows[shown];
    const u64 n = row.spec.sampling.samples();
    Integrand integrand(session, row, request.from, request.to);
    Integral integral = simpson ? by_simpson(integrand, n) : by_monte_carlo(integrand);
    if (integral.value) integral.value = 0 + (request.to < request.from ? -1 : 1) * *integral.value;
    row.done = simpson ? std::min(n, integral.evaluations / 2) : integral.evaluations;
    shortfall = engine::interrupted_if(row.done < n);
    if (table.is_lone_answer(writer)) {
      print_prose(request, row, integral);
      continue;
    }
    writer.write(record_of(request, row, integral));
    pacer.show(writer);
    if (!integral.error && !integral.remark.empty()) warn(integral.remark);
  }
  table.end_rows(writer, shown, shortfall);
  return conclude(writer, {}, shortfall);
}

}  // namespace rngcount
