// Integrals as sums over the samples of a job.
#pragma once

#include "engine/run.hpp"
#include "graph/term.hpp"
#include "theory/refinement.hpp"

namespace rngcount {

struct Integral {
  std::optional<double> value;  // nothing if an interrupt left none
  std::optional<double> error;
  u64 evaluations = 0;
  bool converges = true;  // if not, `value` is only what the points add up to
  std::string remark{};   // why there is no error or a large one, or where the value was refined
};

// A row's integrand, and a program that evaluates it at chosen points.
class Integrand {
 public:
  Integrand(Session& session, Entry& row, double from, double to);

  Term term(NodeId id) { return {&program.graph, id}; }

  // low + steps * step, with one rounding.
  Term point(Term steps, double step) const { return apply(Op::fma, steps, step, low); }

  // The integrand at x, as a double. A fault makes it NaN, so that it shows in a sum.
  Term at(Term x) { return term(import_at(program.graph, x.id)); }

  // The integrand less `centre`, to the power 1 or 2.
  RealFunction function(double centre = 0, bool squared = false) const;

  engine::Run prepare(const Outputs& outputs, const Sampling& sampling,
                      const engine::Forecast& forecast = {}) {
    return engine::prepare(session, row, program, outputs, sampling, forecast);
  }

  // Unless the total is finite, this throws a UsageError that names the first x to blame.
  void check_finite(double total, std::span<const Term> points, const Sampling& sampling);
  [[noreturn]] void refuse_point(double x) const;

  Session& session;
  Entry& row;
  const Program& source;  // its `value` is a function of Op::variable
  const double low, high;
  const double precision;  // the error of one value, as a share of their usual size
  Program program;

 private:
  NodeId import_at(Graph& graph, NodeId x) const;
};

// Adds up the samples, but stops early once the first `values` sums are no longer all finite.
engine::Run::Result add_up(engine::Run& run, const RangeSet& indices, std::size_t values);

// The integral without its error, since the refinement found no limit.
Integral diverging(const Integral& integral, const Refinement& refinement);
std::string near(const Refinement& refinement);

Integral by_simpson(Integrand& integrand, u64 panels);
Integral by_monte_carlo(Integrand& integrand);

}  // namespace rngcount
