#include "commands/quadrature.hpp"

#include "commands/spread.hpp"
#include "expr/interpreter.hpp"
#include "job/lower.hpp"
#include "run/interrupt.hpp"

namespace rngcount {
namespace {

// One stream, whose sample i is simply the number i.
Sampling indices(u64 count) { return {.grid = {1, 1}, .n = count}; }

// A program in which the integrand is evaluated at chosen points.
class Builder {
 public:
  explicit Builder(const Integrand& integrand) : integrand_(integrand) {}

  NodeId op(Op which, std::initializer_list<NodeId> operands) {
    return program.graph.apply(which, operands);
  }
  NodeId constant(Value value) { return program.graph.constant(value); }
  NodeId index() { return program.graph.cast(program.graph.leaf(Op::index, Type::i64), Type::f64); }

  // low + steps * step, with one rounding.
  NodeId point(NodeId steps, double step) {
    return op(Op::fma, {steps, constant(step), constant(integrand_.low)});
  }

  // The integrand at x, as a double. A fault makes it NaN, so that it shows in a sum.
  NodeId at(NodeId x) {
    const Program& source = integrand_.program;
    const auto copy = [&](NodeId node) {
      return program.graph.import(source.graph, std::array{node},
                                  [&](const Node&) { return x; })[0];
    };
    NodeId value = program.graph.cast(copy(*source.value), Type::f64);
    for (const Fault& fault : source.faults)
      value = program.graph.select(copy(fault.condition), constant(double{NAN}), value);
    return value;
  }

  // Lists the x of the first of these points at which the integrand is not finite.
  Outputs finding_trouble(std::span<const NodeId> points) {
    Outputs::Listing first{constant(false), points.back()};
    for (auto x = points.rbegin(); x != points.rend(); ++x) {
      const NodeId bad = op(Op::logical_not, {op(Op::isfinite, {at(*x)})});
      first = {op(Op::logical_or, {first.where, bad}), program.graph.select(bad, *x, first.value)};
    }
    Outputs outputs;
    outputs.listing = first;
    return outputs;
  }

  Job job(const Outputs& outputs, const Sampling& sampling, Kernel kernel = Kernel::fast) const {
    return job_of(sampling,
                  lower(formula_of(program, outputs, sampling.lattice()), sampling.generator),
                  kernel);
  }

  Program program;

 private:
  const Integrand& integrand_;
};

[[noreturn]] void refuse_point(const Integrand& integrand, double x) {
  const Program& program = integrand.program;
  Interpreter interpreter(program.graph);
  for (const NodeId input : interpreter.inputs()) interpreter.set(input, Value(x).bits);
  interpreter.run();
  const auto holds = [&](const Fault& fault) { return interpreter[fault.condition].bits != 0; };
  if (std::ranges::any_of(program.faults, holds)) {
    throw UsageError("at x = {}, {}; guard it with a condition, or clamp it", x,
                     describe_fault(program, [&](NodeId node) { return interpreter[node]; }));
  }
  throw UsageError(
      "the integrand is not finite at x = {}; move the bounds, or give it a value there with ?:",
      x);
}

void check_sums(Machine& machine, const Choice& choice, const Integrand& integrand,
                Builder& builder, std::span<const NodeId> points, const Sampling& sampling,
                double total) {
  if (std::isfinite(total)) return;
  Runner runner(machine, builder.job(builder.finding_trouble(points), sampling), choice,
                Math::exact);
  Meter meter{sampling.samples()};
  const Tally found = runner.run_all(0, sampling.samples(), meter, {1, {}, {}});
  if (!found.hits.empty()) refuse_point(integrand, std::bit_cast<double>(found.hits[0].bits));
  throw UsageError(
      "the sum of the integrand's values overflows a double; scale the integrand down");
}

// The integrand at `low`, and at the five quarter points of the last panel, which ends at `high`.
std::array<double, 6> end_values(Machine& machine, Side side, const Integrand& integrand,
                                 u64 panels, Provenance& spent) {
  const double quarter = (integrand.high - integrand.low) / static_cast<double>(4 * panels);
  std::array<double, 6> points{integrand.low};
  for (u64 k = 0; k < 4; ++k)
    points.at(k + 1) = std::fma(static_cast<double>(4 * panels - 4 + k), quarter, integrand.low);
  points[5] = integrand.high;
  auto table = std::make_shared<Table>(Table{"points", Type::f64, {}});
  for (const double x : points) table->entries.push_back(Value(x).bits);

  Builder builder(integrand);
  Graph& graph = builder.program.graph;
  Outputs outputs;
  outputs.listing = {graph.constant(true),
                     builder.at(graph.lookup(table, graph.leaf(Op::index, Type::i64)))};
  std::array<double, 6> values{};
  for (const Hit& hit :
       trial_on(machine, side, spent)(formula_of(builder.program, outputs), {{0, 5}}, {}).hits) {
    values.at(hit.index) = std::bit_cast<double>(hit.bits);
    if (!std::isfinite(values.at(hit.index))) refuse_point(integrand, points.at(hit.index));
  }
  return values;
}

}  // namespace

// A sample is two panels, without their last point: four evaluations, where panel by panel would
// take six. The same points give the rule at twice the step, and the difference is the error
// estimate. It is not divided by 15, as it could be for a smooth integrand, so that it also holds
// at kinks and square-root ends. A last odd panel is judged against its own two halves.
Integral by_simpson(Session& session, const Integrand& integrand, u64 panels) {
  const double step = (integrand.high - integrand.low) / static_cast<double>(panels);
  Builder builder(integrand);
  std::array<NodeId, 4> x{};
  std::array<NodeId, 4> f{};
  for (std::size_t k = 0; k < 4; ++k) {
    x.at(k) =
        builder.op(Op::fma, {builder.index(), builder.constant(2 * step),
                             builder.constant(integrand.low + static_cast<double>(k) * step / 2)});
    f.at(k) = builder.at(x.at(k));
  }
  Outputs outputs;
  outputs.summed = {f[0], builder.op(Op::add, {f[1], f[3]}), f[2], builder.op(Op::fabs, {f[2]})};
  const Sampling pairs = indices(panels / 2);
  Job job = builder.job(outputs, pairs);
  const Math math = math_of(integrand.program);
  const Choice choice = session.machine.choose(session.backend(), demand_of(job, pairs.n, math));

  Provenance spent;
  const auto [first, e0, e1, e2, e3, e4] = end_values(
      session.machine, math == Math::exact ? Side::cpu : choice.side, integrand, panels, spent);
  Runner runner(session.machine, std::move(job), choice, math);
  Meter meter{pairs.n};
  std::vector<Sum> sums = runner.run_all(0, pairs.n, meter).sums;
  sums.resize(4);
  const bool odd = panels % 2 != 0;
  const double ends = 2 * sums[0].value() + (pairs.n == 0 ? 0 : (odd ? e0 : e4) - first);
  const double fine = (ends + 4 * sums[1].value() + 2 * sums[2].value()) * (step / 6);
  const double coarse = (ends + 4 * sums[2].value()) * (step / 3);
  check_sums(session.machine, choice, integrand, builder, x, pairs, fine - coarse);

  const double last = odd ? (e0 + 4 * e2 + e4) * (step / 6) : 0;
  const double last_halved = odd ? (e0 + 4 * e1 + 2 * e2 + 4 * e3 + e4) * (step / 12) : 0;
  const double magnitude =
      2 * step * sums[3].value() + step * (std::abs(first) + std::abs(e2) + std::abs(e4));
  const bool single = std::ranges::any_of(integrand.program.graph.nodes(), [](const Node& node) {
    return node.type == Type::f32 && node.op != Op::constant;
  });
  const double error = std::abs(fine - coarse) + 4 * std::abs(last - last_halved) +
                       magnitude * (single ? 0x1p-23 : 0x1p-44);
  runner.ran.setup_seconds += spent.setup_seconds;
  runner.ran.run_seconds += spent.run_seconds;
  return {fine + last, error, 2 * panels + (odd ? 3 : 1), runner.ran};
}

// A point is the middle of one of 2^32 equal cells, so it is never an end of the interval.
Integral by_monte_carlo(Session& session, const Integrand& integrand, const Sampling& sampling) {
  const double width = integrand.high - integrand.low;
  Builder builder(integrand);
  builder.program.draws = {Draw::word};
  Graph& graph = builder.program.graph;
  const NodeId cell = builder.op(
      Op::add, {graph.cast(graph.leaf(Op::draw, Type::u32), Type::f64), builder.constant(0.5)});
  const std::array x{builder.point(cell, width * 0x1p-32)};
  Outputs outputs;
  outputs.summed = {builder.at(x[0])};
  sum_deviations(builder.program, sampling.generator, builder.constant(true), outputs.summed[0],
                 outputs);
  Job job = builder.job(outputs, sampling, session.kernel());
  const Math math = math_of(integrand.program);
  const Choice choice =
      session.machine.choose(session.backend(), demand_of(job, sampling.samples(), math));

  Runner runner(session.machine, std::move(job), choice, math);
  Meter meter{sampling.samples()};
  Ledger ledger{region_of(sampling.lattice(), 0, sampling.samples()), {}};
  const u64 done = runner.run(ledger, meter);
  if (done == 0) throw Interrupted{};
  const std::span<const Sum> sums = ledger.tally.sums;
  const double value = sums[0].value() / static_cast<double>(done) * width;
  check_sums(session.machine, choice, integrand, builder, x, sampling, value);
  const std::optional<double> error = standard_error(sums.subspan(1), done);
  return {value, error ? std::optional(*error * width) : std::nullopt, done, runner.ran};
}

}  // namespace rngcount
