#include "commands/integrate/integrand.hpp"
#include "theory/spread.hpp"

namespace rngcount {
namespace {

// A standard error from the points themselves holds only if they have met what makes up the
// variance. So it is withdrawn if the cells that they do not resolve may hold several times the
// variance that they saw, unless the integrand is too low there for that to escape so many points.
Integral check_standard_error(const Integrand& integrand, Integral integral) {
  constexpr u64 points_per_cell = 32, most_cells = u64{1} << 30;
  const double width = integrand.high - integrand.low;
  if (width == 0) return integral;
  const u64 count = std::clamp(integral.evaluations / points_per_cell, u64{1}, most_cells);
  const Cells cells{integrand.low, integrand.high, width / static_cast<double>(count), count};
  const double precision = integrand.precision;
  const double mean = *integral.value / width;
  const auto points = static_cast<double>(integral.evaluations);
  const double variance = std::pow(integral.error.value_or(0) / width, 2) * points;
  // With no spread to compare with, any deviation counts, even one whose square would underflow.
  const bool squared = std::isnormal(variance);
  const double allowed = width * (squared ? 4 * variance : 16 * precision * std::abs(mean));

  RoughnessGauge deviation(integrand.function(mean, squared));
  const auto too_low = [&](double peak) {
    return squared && peak * points_per_cell <= variance * points;
  };
  const Behaviour anywhere = deviation.over(cells.low, cells.high);
  if (anywhere.is_finite() && too_low(anywhere.largest())) return integral;
  const Refinement spread = refine(deviation, cells, allowed / 16, precision);
  if (std::abs(spread.value) + spread.error <= allowed || too_low(spread.peak)) return integral;

  if (spread.error == HUGE_VAL) {
    RoughnessGauge plain(integrand.function());
    const Refinement sum = refine(plain, cells, std::numeric_limits<double>::max(), precision);
    if (sum.error == HUGE_VAL) return diverging(integral, sum);
  }
  if (!integral.error) return integral;
  integral.error.reset();
  integral.remark =
      fmt::format("{} {}; try --method simpson",
                  spread.error == HUGE_VAL ? "the variance does not converge"
                                           : "too few points fall on what the integrand does",
                  near(spread));
  return integral;
}

}  // namespace

// A point is the middle of one of 2^32 equal cells, so it is never an end of the interval.
Integral by_monte_carlo(Integrand& integrand) {
  const Sampling& sampling = integrand.row.spec.sampling;
  const double width = integrand.high - integrand.low;
  integrand.program.draws = {DrawKind::word};
  integrand.row.shared_draws = integrand.session.inits.shared_draws(sampling, integrand.program);
  Graph& graph = integrand.program.graph;
  const Term cell = integrand.term(graph.leaf(Op::draw, Type::u32)).to(Type::f64) + 0.5;
  const std::array x{integrand.point(cell, width * 0x1p-32)};
  Outputs outputs{.summed = {integrand.at(x[0]).id}};
  sum_deviations(integrand.program, sampling.generator, graph.constant(true), outputs.summed[0],
                 outputs);

  engine::Run run = integrand.prepare(outputs, sampling);
  const auto [tally, done] = add_up(run, engine::indices_between(0, sampling.samples()), 1);
  if (done == 0) return {};
  const double value = tally.sums[0].value() / static_cast<double>(done) * width;
  integrand.check_finite(value, x, sampling);
  const std::optional<double> error = standard_error(std::span(tally.sums).subspan(1), done);
  Integral integral = check_standard_error(
      integrand, {value, error ? std::optional(*error * width) : std::nullopt, done});
  if (integrand.row.shared_draws) integral.error.reset();
  return integral;
}

}  // namespace rngcount
