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

[[noreturn]] void refuse_overflow() {
  throw UsageError(
      "the sum of the integrand's values overflows a double; scale the integrand down");
}

struct Summed {
  std::vector<Sum> sums;
  u64 samples = 0;
};

// Stops early once the first `values` sums are no longer all finite.
Summed add_up(Runner& runner, u64 samples, Meter meter, std::size_t values) {
  struct NotFinite {};
  RunHooks hooks;
  hooks.on_pulse = [&](const Pulse& pulse) {
    const std::vector<Sum> sums = pulse.snapshot().tally.sums;
    for (std::size_t k = 0; k < std::min(values, sums.size()); ++k) {
      if (!std::isfinite(sums[k].value())) throw NotFinite{};
    }
  };
  const Lattice& lattice = runner.job().lattice;
  Ledger ledger{region_of(lattice, 0, samples), {}};
  try {
    runner.run(ledger, meter, hooks);
  } catch (const NotFinite&) {
    // The caller sees it in the sums.
  }
  return {std::move(ledger.tally.sums), samples - samples_in(lattice, ledger.todo)};
}

// Whether it can have a jump or a kink, as far as its operations tell.
bool may_be_rough(const Program& program) {
  constexpr Op smooth[] = {Op::add,    Op::subtract, Op::multiply, Op::divide,
                           Op::negate, Op::fma,      Op::sqrt,     Op::cast};
  return std::ranges::any_of(program.graph.nodes(), [&](const Node& node) {
    if (node.arity == 0) return false;
    const bool library = is_row(node.op) && row_of(node.op).math != Math::exact;
    return !is_real(node.type) || (!library && std::ranges::count(smooth, node.op) == 0);
  });
}

// The error of one of its values, as a share of their usual size.
double precision_of(const Program& program) {
  if (math_of(program) == Math::hardware) return 0x1p-19;
  const auto single = [](const Node& node) {
    return node.type == Type::f32 && node.op != Op::constant;
  };
  return std::ranges::any_of(program.graph.nodes(), single) ? 0x1p-23 : 0x1p-44;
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
  refuse_overflow();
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
// take six. The same points give the rule at twice the step. For a smooth integrand the error is a
// fifteenth of the difference, and at a jump up to twice it, which is therefore the estimate. The
// differences at several jumps may cancel, so a rough integrand pays a fifth evaluation to add up
// their magnitudes. A last odd panel is judged against its own two halves.
Integral by_simpson(Session& session, const Integrand& integrand, u64 panels) {
  const double width = integrand.high - integrand.low;
  const double step = width / static_cast<double>(panels);
  if (width != 0 && !std::isnormal(step / 12))
    throw UsageError("panels of this width underflow a double; scale x up");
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
  if (may_be_rough(integrand.program)) {
    const NodeId next =
        builder.point(builder.op(Op::add, {builder.index(), builder.constant(1.0)}), 2 * step);
    const NodeId ends = builder.op(
        Op::add, {f[0], builder.at(builder.op(Op::min, {next, builder.constant(integrand.high)}))});
    const NodeId inner = builder.op(Op::fma, {f[2], builder.constant(6.0), ends});
    const NodeId difference =
        builder.op(Op::fma, {outputs.summed[1], builder.constant(-4.0), inner});
    outputs.summed.push_back(builder.op(Op::fabs, {difference}));
  }
  const Sampling pairs = indices(panels / 2);
  Job job = builder.job(outputs, pairs);
  const Math math = math_of(integrand.program);
  const Choice choice = session.machine.choose(session.backend(), demand_of(job, pairs.n, math));

  Provenance spent;
  const auto [first, e0, e1, e2, e3, e4] = end_values(
      session.machine, math == Math::exact ? Side::cpu : choice.side, integrand, panels, spent);
  Runner runner(session.machine, std::move(job), choice, math);
  auto [sums, done] = add_up(runner, pairs.n, {.total = 2 * pairs.n, .weight = 2}, 3);
  sums.resize(5);
  runner.ran.setup_seconds += spent.setup_seconds;
  runner.ran.run_seconds += spent.run_seconds;
  const bool odd = panels % 2 != 0;
  const double ends = 2 * sums[0].value() + (pairs.n == 0 ? 0 : (odd ? e0 : e4) - first);
  // Dividing first spares the result the rounding of the step.
  const auto scaled = [&](double sum) { return sum / static_cast<double>(6 * panels) * width; };
  const double fine = scaled(ends + 4 * sums[1].value() + 2 * sums[2].value());
  const double coarse = scaled(2 * ends + 8 * sums[2].value());
  check_sums(session.machine, choice, integrand, builder, x, pairs, fine - coarse);
  if (done < pairs.n) return {{}, {}, 4 * done, runner.ran};

  const double last = odd ? scaled(e0 + 4 * e2 + e4) : 0;
  const double last_halved = odd ? scaled(e0 + 4 * e1 + 2 * e2 + 4 * e3 + e4) / 2 : 0;
  const double magnitude =
      2 * step * sums[3].value() + step * (std::abs(first) + std::abs(e2) + std::abs(e4));
  // Rounding may shift all the points one way, and stretch them.
  const double reach = std::max(std::abs(integrand.low), std::abs(integrand.high));
  const double misplaced = 0x1p-52 * reach * std::abs(e4 - first) + 0x1p-52 * width * std::abs(e4);
  const double difference = std::fmax(std::abs(fine - coarse), scaled(sums[4].value()));
  const double error = 2 * difference + 4 * std::abs(last - last_halved) + misplaced +
                       magnitude * precision_of(integrand.program);
  if (!std::isfinite(fine + last)) refuse_overflow();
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
  const auto [sums, done] = add_up(runner, sampling.samples(), {sampling.samples()}, 1);
  if (done == 0) return {{}, {}, 0, runner.ran};
  const double value = sums[0].value() / static_cast<double>(done) * width;
  check_sums(session.machine, choice, integrand, builder, x, sampling, value);
  const std::optional<double> error = standard_error(std::span(sums).subspan(1), done);
  return {value, error ? std::optional(*error * width) : std::nullopt, done, runner.ran};
}

}  // namespace rngcount
