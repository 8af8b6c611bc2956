// What interval arithmetic can tell of a function of x between the points at which it is sampled.
#pragma once

#include <cmath>

#include "graph/interpreter.hpp"
#include "graph/interval.hpp"

namespace rngcount {

// A double-valued node that depends on no leaf but Op::variable.
struct RealFunction {
  Graph graph;
  NodeId value = 0;
};

// What a node does while x crosses a stretch.
struct Behaviour {
  Interval range;
  double low = NAN, high = NAN;  // the ends of `range`, if it holds a number
  double travel = 0;             // about its steepest slope, times the width of the stretch
  // Into about how many equal parts the stretch must be cut for a few points to show the shape of
  // each. It is infinite where there may be a jump, a kink or a pole.
  double roughness = 0;

  bool is_finite() const { return !range.may_be_nan && std::isfinite(high - low); }
  double largest() const { return std::max(-low, high); }
  double distance_to(double value) const { return std::max({low - value, value - high, 0.0}); }
};

// Works on the host, where the math library stands in for a GPU's hardware approximations.
class RoughnessGauge {
 public:
  explicit RoughnessGauge(const RealFunction& function);
  RoughnessGauge(const RoughnessGauge&) = delete;
  RoughnessGauge& operator=(const RoughnessGauge&) = delete;

  double at(double x);
  Behaviour over(double from, double to);
  std::size_t operations() const { return operations_.size(); }

 private:
  Behaviour follow(NodeId id, const Operation& operation) const;

  RealFunction function_;
  Interpreter interpreter_;
  Intervals anywhere_;
  std::vector<std::pair<NodeId, Operation>> operations_;
  std::vector<Behaviour> behaviours_;
};

}  // namespace rngcount
