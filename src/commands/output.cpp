#include "commands/output.hpp"

#include <bit>

#include "support/ascii.hpp"

namespace rngcount {
namespace {

// A -D value as a number where it plainly is one, so that plots and jq can use it.
Cell literal_cell(std::string_view literal) {
  if (const auto whole = parsed<i64>(literal))
    return std::to_string(*whole) == literal ? Cell(*whole) : Cell(literal);
  const auto real = parsed<double>(literal);
  return real && literal.find_first_of(".eE") != literal.npos ? Cell(*real) : Cell(literal);
}

}  // namespace

void add_sampling(Record& record, const Sampling& sampling) {
  record.add("gen", name(sampling.generator))
      .add("layout", name(sampling.layout))
      .add("seed", Decimal{sampling.seed})
      .add("subsequence", Decimal{sampling.subsequence})
      .add("offset", Decimal{sampling.offset})
      .add("grid", sampling.grid.text())
      .add("n", sampling.n)
      .add("calls", sampling.calls);
  if (sampling.init) record.add("init", sampling.init->text);
}

std::string define_field(const std::string& name) {
  constexpr auto fields = names(
      "backend", "bits", "compiler", "uniforms", "chi_square", "degrees", "remark", "answer",
      "depends_on", "depends_on_fusing", "witness", "words_least", "words_most", "probability_low",
      "probability_high", "non_finite_least", "non_finite_most", "non_finite_low",
      "non_finite_high", "call", "calls", "chance_of_any", "count", "deviation", "device",
      "element", "error", "evaluations", "expected", "expression", "fmad", "from", "gen", "grid",
      "index", "infinite", "kernel", "key", "key_expression", "layout", "line", "math", "max",
      "mean", "method", "min", "models", "n", "n_done", "nans", "non_finite", "of", "offset",
      "p_value", "probability", "ranges", "rate_high", "rate_low", "run_seconds",
      "samples_per_second", "seed", "setup_seconds", "skip", "speed", "standard_error", "step",
      "subsequence", "sum", "theory", "thread", "to", "init", "shared_draws", "against",
      "unfused_words", "value", "verdict", "where", "words", "z_score");
  return std::ranges::count(fields, name) != 0 ? "D_" + name : name;
}

void add_parameters(Record& record, const RowSpec& spec) {
  record.add("fmad", spec.flags.fmad);
  for (const Define& define : spec.defines)
    record.add(define_field(define.name), literal_cell(define.literal));
}

void add_provenance(Record& record, const Provenance& ran, u64 samples) {
  const bool planned = !ran.math.empty();
  record.add("backend", planned ? Cell(name(ran.side)) : Cell())
      .add("kernel", name(ran.kernel))
      .add("setup_seconds", ran.setup_seconds)
      .add("run_seconds", ran.run_seconds)
      .add("samples_per_second", ran.rate(samples))
      .add("math", planned ? Cell(ran.math) : Cell())
      .add("device", planned ? Cell(ran.device) : Cell());
  if (!ran.compiler.empty()) record.add("compiler", ran.compiler);
}

Cell cell_of(Value value) {
  return with_type(value.type, [&]<class T>(T) { return Cell(value.as<T>()); });
}

std::string hex_bits(Value value) {
  return fmt::format("{:0{}x}", value.bits, 2 * size_of(value.type));
}

std::string question_text(const std::string& expression, const RowSpec& spec) {
  std::string text = expression;
  for (const Define& define : spec.defines) {
    text += fmt::format("{}{} = {}", &define == spec.defines.data() ? " with " : ", ", define.name,
                        define.literal);
  }
  return printable(text + (spec.flags.fmad ? "" : " (unfused)"));
}

std::string power_text(u64 number) {
  return std::has_single_bit(number) ? fmt::format("2^{}", std::countr_zero(number))
                                     : grouped(number);
}

std::string odds_text(u64 words, u64 of) {
  const std::string odds =
      words == 0 ? "" : ", " + one_in(static_cast<double>(words) / static_cast<double>(of));
  return fmt::format("{} of {} {}{}", grouped(words), power_text(of),
                     of > u64{1} << 32 ? "values" : "words", odds);
}

std::string stream_text(const Sampling& sampling) {
  std::string text = fmt::format("{}, seed {}", name(sampling.generator), sampling.seed);
  if (sampling.subsequence != 0) text += fmt::format(", subsequence {}", sampling.subsequence);
  if (sampling.offset != 0) text += fmt::format(", offset {}", sampling.offset);
  if (sampling.init) text += fmt::format(", curand_init({})", printable(sampling.init->text));
  const Library& library = library_of(sampling.layout);
  text += library.order(sampling);
  if (!library.makes_arrays) return text;
  const std::string times =
      sampling.calls == 1 ? "" : fmt::format("{} calls of ", grouped(sampling.calls));
  return fmt::format("{}{}: {}", times, library.call(sampling), text);
}

void print_detail(std::string_view label, std::string_view text) {
  constexpr std::size_t column = 12;
  // In a file or a pipe a detail stays on one line, for grep.
  print(beside(fmt::format("  {}", label), text, column,
               output_is_terminal() ? terminal_width() : std::string::npos));
}

void print_provenance(const Provenance& ran, u64 samples, std::string_view unit) {
  if (!ran.compiler.empty()) print_detail("compiled", printable(ran.compiler));
  if (ran.math.empty()) return;
  std::string text = printable(ran.device);
  if (ran.kernel == Kernel::reference) text += ", reference kernel";
  text += ", in " + duration_text(ran.run_seconds);
  if (const auto rate = ran.rate(samples))
    text += fmt::format(" ({} {}/s)", rate_text(*rate), unit);
  if (ran.setup_seconds >= 0.01)
    text += fmt::format(" after {} of set-up", duration_text(ran.setup_seconds));
  print_detail("ran on", text);
  const bool stands_in = ran.math.find("stand-ins") != std::string::npos;
  if (ran.math != "exact")
    print_detail(
        "math", printable(ran.math) + (stands_in ? ", whose results on a GPU differ"
                                                 : "; another library may differ in the last bit"));
  if (!ran.reason.empty()) print_detail("no GPU", ran.reason);
}

std::string p_value_text(double p_value) {
  const char* const verdict = p_value >= 0.01   ? "as chance predicts"
                              : p_value >= 1e-4 ? "unusual; try other seeds"
                                                : "not what chance predicts";
  return fmt::format("p {} {}, {}", p_value < 1e-300 ? "<" : "=",
                     short_real(std::max(p_value, 1e-300), 2), verdict);
}

void report_chi_square(const std::optional<stats::ChiSquare>& test, Record& summary, bool prose) {
  summary.add("chi_square", test ? Cell(test->statistic) : Cell())
      .add("degrees", test ? Cell(test->degrees) : Cell())
      .add("p_value", test ? Cell(test->p_value) : Cell());
  if (!prose || !test) return;
  const bool too_even = test->p_value > 1 - 1e-4 && test->degrees > 4;
  print_detail("fit", fmt::format("chi-square {:.1f} on {} of freedom; {}", test->statistic,
                                  quantity(test->degrees, "degree"),
                                  too_even ? "closer to theory than chance allows"
                                           : p_value_text(test->p_value)));
}

void add_shared_draws(Record& record, const Entry& entry) {
  if (!entry.spec.sampling.init) return;
  const std::optional<SharedDraws>& shared = entry.shared_draws;
  record.add("shared_draws",
             shared ? Cell(fmt::format("{} and {}", shared->one, shared->other)) : Cell());
}

void report_shared_draws(std::span<const Entry> rows, bool prose) {
  const auto first =
      std::ranges::find_if(rows, [](const Entry& row) { return row.shared_draws.has_value(); });
  if (first == rows.end()) return;
  const std::string text = fmt::format(
      "threads {} and {}{} draw some of the same words, so no p-value, interval or standard error "
      "holds; give each thread its own subsequence",
      first->shared_draws->one, first->shared_draws->other,
      rows.size() == 1 ? "" : fmt::format(" of row {}", first - rows.begin() + 1));
  prose ? print_detail("shared", text) : warn(text);
}

void print_shortfall(u64 asked, const Shortfall& shortfall) {
  if (!shortfall.reason.empty())
    print_detail("partial", fmt::format("of {} asked for: {}", grouped(asked), shortfall.reason));
}

Exit conclude(Writer& writer, Record summary, const Shortfall& shortfall) {
  writer.finish(summary.add("partial", !shortfall.reason.empty()));
  if (!shortfall.reason.empty() && !writer.prose())
    warn("the result is partial: " + shortfall.reason);
  return shortfall.status;
}

Exit conclude(Writer& writer, Record summary, const Shortfall& shortfall, const Entry& row,
              u64 done, std::string_view unit) {
  if (writer.prose()) {
    print_detail("stream", stream_text(row.spec.sampling));
    print_provenance(row.ran, done, unit);
  }
  add_provenance(summary, row.ran, done);
  return conclude(writer, std::move(summary), shortfall);
}

}  // namespace rngcount
