// Each operation has a scale on which it is close to a polynomial: some radians for a sine, or a
// share of the distance to its pole for a quotient. Its roughness is how many such scales its
// operand travels, and a node is as rough as the roughest operation that it depends on.
#include "theory/roughness.hpp"

#include <cfloat>
#include <numbers>

namespace rngcount {
namespace {

using std::numbers::pi;

constexpr double wave_scale = 2.5, exponent_scale = 2, pole_share = 0.125;

RealFunction without_unused_nodes(const RealFunction& function) {
  RealFunction used;
  used.value = used.graph.import(function.graph, {&function.value, 1})[0];
  return used;
}

Behaviour still(Type type, const Interval& range) {
  if (!range.has_numbers()) return {range};
  return {range, value_at(type, range.low).to_double(), value_at(type, range.high).to_double()};
}

// Zero times infinity is zero here: an operand that stands still moves nothing.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }
double ratio(double a, double b) { return a == 0 ? 0 : a / b; }

// Whether fmod or remainder takes off the same multiple of b throughout.
bool keeps_quotient(Op op, const Behaviour& a, const Behaviour& b) {
  const auto multiple = [&](double x) { return op == Op::fmod ? std::trunc(x) : std::round(x); };
  const auto [least, most] =
      std::minmax({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  // The margin covers the rounding of the quotients.
  const double margin = 0x1p-52 * std::max(-least, most);
  return b.distance_to(0) > 0 && multiple(least - margin) == multiple(most + margin);
}

struct Motion {
  double travel = HUGE_VAL;
  double roughness = HUGE_VAL;
};

Motion motion_of_power(const Behaviour& a, const Behaviour& b, const Behaviour& out) {
  if (b.low == b.high && b.low >= 1 && b.low == std::trunc(b.low)) {
    const double growth = b.low * ratio(a.travel, a.largest());
    return {times(out.largest(), growth), b.low > 8 ? growth / exponent_scale : 0};
  }
  const double nearness = ratio(a.travel, a.distance_to(0));
  const double logarithm = std::max(-std::log(a.distance_to(0)), std::log(a.largest()));
  const double growth = times(b.largest(), nearness) + times(b.travel, logarithm);
  return {times(out.largest(), growth), std::max(nearness / pole_share, growth / exponent_scale)};
}

// Any operation without a case here is taken to jump wherever it is not constant.
Motion motion_of(Op op, const Behaviour& a, const Behaviour& b, const Behaviour& c,
                 const Behaviour& out) {
  const auto linear_if = [](bool holds, double travel) {
    return holds ? Motion{travel, 0} : Motion{};
  };
  const auto keeps_sign = [](const Behaviour& x) { return x.low >= 0 || x.high <= 0; };
  const auto away_from_pole = [&](double distance, double size) {
    const double nearness = ratio(a.travel + b.travel, distance);
    return Motion{times(size, nearness), nearness / pole_share};
  };
  const double size = std::max(out.largest(), 1.0);
  switch (op) {
    case Op::cast:
    case Op::negate:
    case Op::add:
    case Op::subtract: return {a.travel + b.travel, 0};
    case Op::nextafter: return {a.travel, 0};
    case Op::multiply:
    case Op::fma:
      return {times(a.travel, b.largest()) + times(b.travel, a.largest()) + c.travel, 0};
    case Op::divide: {
      const double nearness = ratio(b.travel, b.distance_to(0));
      return {ratio(a.travel, b.distance_to(0)) + times(out.largest(), nearness),
              nearness / pole_share};
    }
    case Op::pow: return motion_of_power(a, b, out);

    case Op::abs:
    case Op::fabs: return linear_if(keeps_sign(a), a.travel);
    case Op::copysign: return linear_if(keeps_sign(a) && keeps_sign(b), a.travel);
    case Op::saturate: return linear_if(a.low >= 0 && a.high <= 1, a.travel);
    case Op::min:
    case Op::max:
    case Op::fmin:
    case Op::fmax:
    case Op::fdim: return linear_if(a.high <= b.low || b.high <= a.low, a.travel + b.travel);
    case Op::ldexp:
    case Op::scalbn: return {times(a.travel, std::exp2(b.high)), 0};
    case Op::fmod:
    case Op::ieee_remainder:
      return linear_if(keeps_quotient(op, a, b),
                       a.travel + times(b.travel, a.largest() / b.distance_to(0) + 1));

    case Op::sin:
    case Op::cos:
    case Op::sinpi:
    case Op::cospi: {
      const double radians = a.travel * (op == Op::sinpi || op == Op::cospi ? pi : 1);
      const double slope = std::sqrt(1 - std::pow(out.distance_to(0), 2));
      return {times(radians, slope), radians / wave_scale};
    }
    case Op::tan: return away_from_pole(std::atan2(1, out.largest()), size);
    case Op::exp:
    case Op::exp2: return {times(out.largest(), a.travel), a.travel / exponent_scale};
    case Op::exp10: return {times(out.largest(), 3 * a.travel), a.travel};
    case Op::expm1:
    case Op::sinh:
    case Op::cosh: return {times(size, a.travel), a.travel / exponent_scale};
    case Op::tanh:
    case Op::erf:
    case Op::erfc:
    case Op::normcdf: return {a.travel, 4 * a.travel};

    case Op::sqrt:
    case Op::rsqrt:
    case Op::cbrt: return away_from_pole(a.distance_to(0), out.largest());
    case Op::hypot: return away_from_pole(out.distance_to(0), out.largest());
    case Op::log:
    case Op::log2:
    case Op::log10: return away_from_pole(a.distance_to(0), 1);
    case Op::log1p: return away_from_pole(a.distance_to(-1), 1);
    case Op::atan:
    case Op::asinh: return away_from_pole(std::max(a.distance_to(0), 1.0), 1);
    case Op::atan2:
      return keeps_sign(a) || b.low > 0
                 ? away_from_pole(std::max(a.distance_to(0), b.distance_to(0)), 1)
                 : Motion{};
    case Op::asin:
    case Op::acos:
    case Op::acosh:
    case Op::atanh:
    case Op::erfinv: return away_from_pole(std::min(a.distance_to(-1), a.distance_to(1)), 1);
    case Op::erfcinv: return away_from_pole(std::min(a.distance_to(0), a.distance_to(2)), 1);
    case Op::normcdfinv: return away_from_pole(std::min(a.distance_to(0), a.distance_to(1)), 1);
    case Op::lgamma:
    case Op::tgamma: {
      const double pole = std::min(std::round((a.low + a.high) / 2), 0.0);
      return away_from_pole(std::min(a.distance_to(pole), op == Op::tgamma ? 1 : HUGE_VAL), size);
    }
    default: return {};
  }
}

}  // namespace

RoughnessGauge::RoughnessGauge(const RealFunction& function)
    : function_(without_unused_nodes(function)),
      interpreter_(function_.graph),
      anywhere_(function_.graph, {&function_.value, 1}) {
  const Graph& graph = function_.graph;
  for (NodeId id = 0; id < graph.nodes().size(); ++id) {
    Node node = graph[id];
    node.op = ordinary_operator(node.op);
    behaviours_.push_back(still(node.type, anywhere_[id]));
    if (node.arity == 0) continue;
    operations_.emplace_back(
        id, Operation{node, graph.type(node.args[0]), scalar_function(graph, node)});
  }
}

double RoughnessGauge::at(double x) {
  for (const NodeId input : interpreter_.inputs()) interpreter_.set(input, Value(x).bits);
  interpreter_.run();
  return interpreter_[function_.value].as<double>();
}

Behaviour RoughnessGauge::over(double from, double to) {
  for (const NodeId input : interpreter_.inputs())
    behaviours_[input] = {{rank_of(from), rank_of(to)}, from, to, to - from};
  for (const auto& [id, operation] : operations_) behaviours_[id] = follow(id, operation);
  return behaviours_[function_.value];
}

Behaviour RoughnessGauge::follow(NodeId id, const Operation& operation) const {
  static const Behaviour absent{{}, 0, 0};
  const Node& node = operation.node;
  const Behaviour& a = behaviours_[node.args[0]];
  const Behaviour& b = node.arity > 1 ? behaviours_[node.args[1]] : absent;
  const Behaviour& c = node.arity > 2 ? behaviours_[node.args[2]] : absent;

  Interval range;
  if (node.op == Op::select) {
    if (a.range.is_point()) return a.range.low != 0 ? b : c;
    range = b.range;
    range.include(c.range);
  } else if (node.op == Op::lookup) {
    constexpr Rank longest_scan = 256;
    const bool is_short = a.range.high - a.range.low < longest_scan;
    range = is_short ? entries_of(*function_.graph.tables()[node.payload], a.range) : anywhere_[id];
  } else if (is_operator(node.op) && info_of(node.op).shape == Shape::wave) {
    // Padding would hide that 1 - cos(x) is zero near 0, and that a tangent has poles.
    range = range_without_error(operation, {&a.range, 1});
  } else {
    const Interval operands[] = {a.range, b.range, c.range};
    range = result_interval(operation, {operands, node.arity});
  }
  Behaviour out = still(node.type, range);
  if (range.is_point()) return out;

  // The range of a library function is padded, so it is no point even where the function has
  // underflowed, overflowed or levelled off.
  const bool single = node.type == Type::f32;
  if (is_real(node.type) && !range.may_be_nan &&
      (out.largest() <= 4 * (single ? FLT_MIN : DBL_MIN) ||
       out.distance_to(0) >= (single ? FLT_MAX : DBL_MAX) / 2))
    return out;
  const bool level = is_inexact(node.op) && out.is_finite() &&
                     out.high - out.low <= out.largest() * (single ? 0x1p-14 : 0x1p-38);
  const Motion motion = !is_real(node.type) ? Motion{}
                        : level             ? Motion{out.high - out.low, 0}
                                            : motion_of(node.op, a, b, c, out);
  const auto or_infinite = [](double x) { return std::isnan(x) ? HUGE_VAL : x; };
  out.travel = or_infinite(motion.travel);
  out.roughness = std::max({or_infinite(motion.roughness), a.roughness, b.roughness, c.roughness});
  return out;
}

}  // namespace rngcount
