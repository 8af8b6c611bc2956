#include "commands/integrate/integrand.hpp"

namespace rngcount {
namespace {

double precision_of(const Program& program) {
  if (math_of(program) == Math::hardware) return 0x1p-19;
  const auto single = [](const Node& node) {
    return node.type == Type::f32 && node.op != Op::constant;
  };
  return std::ranges::any_of(program.graph.nodes(), single) ? 0x1p-23 : 0x1p-44;
}

}  // namespace

std::string near(const Refinement& refinement) {
  return fmt::format("near x = {:.9g}", refinement.worst_x);
}

Integral diverging(const Integral& integral, const Refinement& refinement) {
  return {integral.value,
          {},
          integral.evaluations,
          false,
          "the sum does not converge " + near(refinement)};
}

Integrand::Integrand(Session& its_session, Entry& its_row, double from, double to)
    : session(its_session),
      row(its_row),
      source(*row.plan.program),
      low(std::min(from, to)),
      high(std::max(from, to)),
      precision(precision_of(source)) {}

NodeId Integrand::import_at(Graph& graph, NodeId x) const {
  const auto copy = [&](NodeId node) {
    return graph.import(source.graph, std::array{node}, [&](const Node&) { return x; })[0];
  };
  NodeId value = graph.cast(copy(*source.value), Type::f64);
  for (const Fault& fault : source.faults)
    value = graph.select(copy(fault.condition), graph.constant(double{NAN}), value);
  return value;
}

RealFunction Integrand::function(double centre, bool squared) const {
  Graph graph;
  NodeId value = import_at(graph, graph.leaf(Op::variable, Type::f64));
  if (centre != 0) value = graph.apply(Op::subtract, {value, graph.constant(centre)});
  if (squared) value = graph.apply(Op::multiply, {value, value});
  return {std::move(graph), value};
}

void Integrand::refuse_point(double x) const {
  Interpreter interpreter(source.graph);
  for (const NodeId input : interpreter.inputs()) interpreter.set(input, Value(x).bits);
  interpreter.run();
  const auto holds = [&](const Fault& fault) { return interpreter[fault.condition].bits != 0; };
  if (std::ranges::any_of(source.faults, holds))
    throw FaultError(fmt::format("at x = {}", x), 0,
                     describe_fault(source, [&](NodeId node) { return interpreter[node]; }));
  throw UsageError(
      "the integrand is not finite at x = {}; move the bounds, or give it a value there with ?:",
      x);
}

void Integrand::check_finite(double total, std::span<const Term> points, const Sampling& sampling) {
  if (std::isfinite(total)) return;
  Term any_bad = term(program.graph.constant(false)), first_bad = points.back();
  for (auto x = points.rbegin(); x != points.rend(); ++x) {
    const Term bad = !apply(Op::isfinite, at(*x));
    any_bad = any_bad || bad;
    first_bad = select(bad, *x, first_bad);
  }
  prepare({.listing = {{any_bad.id, first_bad.id}}}, sampling)
      .first(1, engine::indices_between(0, sampling.samples()),
             [&](const Hit& hit) { refuse_point(std::bit_cast<double>(hit.bits)); });
  if (interrupted()) throw Interrupted{};
  throw UsageError(
      "the sum of the integrand's values overflows a double; scale the integrand down");
}

engine::Run::Result add_up(engine::Run& run, const RangeSet& indices, std::size_t values) {
  engine::Run::Result result;
  struct NotFinite {};
  RunHooks hooks;
  hooks.on_pulse = [&](const Pulse& pulse) {
    result = {pulse.snapshot().tally, pulse.samples_done};
    for (std::size_t k = 0; k < std::min(values, result.tally.sums.size()); ++k) {
      if (!std::isfinite(result.tally.sums[k].value())) throw NotFinite{};
    }
  };
  try {
    result = run.all(indices, hooks);
  } catch (const NotFinite&) {
    result.samples = size_of(indices);  // The caller sees it in the sums.
  }
  return result;
}

}  // namespace rngcount
