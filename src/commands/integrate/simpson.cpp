#include "commands/integrate/integrand.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// Whether it can have a jump or a kink, as far as its operations tell.
bool may_be_rough(const Program& program) {
  constexpr Op smooth[] = {Op::add,    Op::subtract, Op::multiply, Op::divide,
                           Op::negate, Op::fma,      Op::sqrt,     Op::cast};
  return std::ranges::any_of(program.graph.nodes(), [&](const Node& node) {
    if (node.arity == 0) return false;
    return !is_real(node.type) ||
           (!is_inexact(node.op) && std::ranges::count(smooth, node.op) == 0);
  });
}

// The integrand at `low`, and at the five quarter points of the last panel, which ends at `high`.
struct Ends {
  std::array<double, 6> points;
  Outputs outputs;
};

Ends ends_of(Integrand& integrand, u64 panels) {
  const double quarter = (integrand.high - integrand.low) / static_cast<double>(4 * panels);
  std::array<double, 6> points{integrand.low};
  for (u64 k = 0; k < 4; ++k)
    points.at(k + 1) = std::fma(static_cast<double>(4 * panels - 4 + k), quarter, integrand.low);
  points[5] = integrand.high;
  auto table = std::make_shared<Table>(Table{"points", Type::f64, {}});
  for (const double x : points) table->entries.push_back(Value(x).bits);

  Graph& graph = integrand.program.graph;
  const Term x = integrand.term(graph.lookup(table, graph.leaf(Op::index, Type::i64)));
  return {points, {.listing = {{graph.constant(true), integrand.at(x).id}}}};
}

std::array<double, 6> end_values(Integrand& integrand, const Ends& ends) {
  const auto& [points, outputs] = ends;
  std::array<double, 6> values{};
  for (const Hit& hit :
       engine::aside(integrand.session, integrand.row)(integrand.program, outputs, {{0, 5}}, {})
           .hits) {
    values.at(hit.index) = std::bit_cast<double>(hit.bits);
    if (!std::isfinite(values.at(hit.index))) integrand.refuse_point(points.at(hit.index));
  }
  return values;
}

struct Estimate {
  double value = 0, error = 0;
  double magnitude = 0;  // about the integral of the absolute value
};

// Simpson's rule from the sums over some pairs of panels. The same points give the rule at twice
// the step. For a smooth integrand the error is a fifteenth of the difference, and at a jump up to
// twice it, which is therefore the estimate. A last odd panel is judged against its own two halves.
class SimpsonRule {
 public:
  SimpsonRule(const Integrand& integrand, u64 panels)
      : precision(integrand.precision),
        cells{integrand.low, integrand.high,
              2 * ((integrand.high - integrand.low) / static_cast<double>(panels)),
              (panels + 1) / 2},
        panels_(panels) {}

  // The sums leave out the last point of each run of pairs; `rise` adds up those points' values
  // less the first points'. `last` holds the five quarter points of a last odd panel, or zeros.
  Estimate apply(std::span<const Sum> sums, double rise, std::span<const double, 5> last) const {
    const double ends = 2 * sums[0].value() + rise;
    const double fine = scaled(ends + 4 * sums[1].value() + 2 * sums[2].value());
    const double coarse = scaled(2 * ends + 8 * sums[2].value());
    const double whole = scaled(last[0] + 4 * last[2] + last[4]);
    const double halved = scaled(last[0] + 4 * last[1] + 2 * last[2] + 4 * last[3] + last[4]) / 2;
    const double difference = std::max(std::abs(fine - coarse), scaled(sums[4].value()));
    return {fine + whole, 2 * difference + 4 * std::abs(whole - halved),
            cells.width * sums[3].value()};
  }

  // Adds the effect of rounding, given the integrand at the start, near the end and at the end.
  Estimate rounded(Estimate estimate, double first, double late, double last) const {
    estimate.magnitude += cells.width / 2 * (std::abs(first) + std::abs(late) + std::abs(last));
    // Rounding may shift all the points one way, and stretch them.
    const double reach = std::max(std::abs(cells.low), std::abs(cells.high));
    estimate.error += 0x1p-52 * reach * std::abs(last - first) +
                      0x1p-52 * width() * std::abs(last) + estimate.magnitude * precision;
    return estimate;
  }

  // What the rule gives for these cells alone.
  double on_cells(RoughnessGauge& integrand, const RangeSet& ranges) const {
    Sum sum;
    for (const Range& range : ranges) {
      for (u64 k = range.first; k <= range.last; ++k) {
        const auto at = [&](double quarter) {
          return integrand.at(
              std::fma(static_cast<double>(k), cells.width, cells.low + quarter * cells.width / 4));
        };
        const double end = integrand.at(cells.edge(k + 1));
        sum.add(at(0) + 4 * at(1) + (k < panels_ / 2 ? 2 * at(2) + 4 * at(3) : 0) + end);
      }
    }
    return scaled(sum.value());
  }

  const double precision;
  const Cells cells;  // each is a pair of panels, or the last odd one

 private:
  double width() const { return cells.high - cells.low; }
  // Dividing first spares the result the rounding of the step.
  double scaled(double sum) const { return sum / static_cast<double>(6 * panels_) * width(); }

  u64 panels_;
};

// Whether what the host could not follow is most of an error that is more than rounding.
bool is_unresolved(const Refinement& refinement, const Estimate& sum) {
  return refinement.left_error > std::max(4 * sum.error, 0x1p-30 * sum.magnitude);
}

std::string unresolved_remark(const Refinement& refinement) {
  return "the points are too far apart " + near(refinement) + "; raise --n";
}

std::string refined_remark(const Refinement& refinement, const Cells& cells) {
  return fmt::format(
      "refined in {} between x = {:.9g} and {:.9g}", quantity(refinement.refined.size(), "place"),
      cells.edge(refinement.refined.front().first), cells.edge(refinement.refined.back().last + 1));
}

}  // namespace

// A sample is two panels, without their last point: four evaluations, where panel by panel would
// take six. The differences at several jumps may cancel, so a rough integrand pays a fifth
// evaluation to add up their magnitudes.
//
// The host then integrates the cells whose shape those points miss. If that bears the sum out, it
// only adds to the error. If not, the sum is taken again without those cells.
Integral by_simpson(Integrand& integrand, u64 panels) {
  const double width = integrand.high - integrand.low;
  const double step = width / static_cast<double>(panels);
  if (width != 0 && !std::isnormal(step / 12))
    throw UsageError("panels of this width underflow a double; scale x up");
  const Term index =
      integrand.term(integrand.program.graph.leaf(Op::index, Type::i64)).to(Type::f64);
  std::array<Term, 4> x, f;
  for (std::size_t k = 0; k < 4; ++k) {
    x.at(k) = apply(Op::fma, index, 2 * step, integrand.low + static_cast<double>(k) * step / 2);
    f.at(k) = integrand.at(x.at(k));
  }
  Outputs outputs{.summed = {f[0].id, (f[1] + f[3]).id, f[2].id}};
  // Where the sign never changes, the sum of the magnitudes follows from that of the values.
  RoughnessGauge gauge(integrand.function());
  const Behaviour anywhere = gauge.over(integrand.low, integrand.high);
  const bool keeps_sign = anywhere.is_finite() && (anywhere.low >= 0 || anywhere.high <= 0);
  if (!keeps_sign) outputs.summed.push_back(apply(Op::fabs, f[2]).id);
  if (may_be_rough(integrand.source)) {
    const Term next = apply(Op::min, integrand.point(index + 1, 2 * step), integrand.high);
    const Term even = apply(Op::fma, f[2], 6, f[0] + integrand.at(next));
    outputs.summed.push_back(apply(Op::fabs, apply(Op::fma, f[1] + f[3], -4, even)).id);
  }
  const Sampling pairs = indices_to(panels / 2);
  const Ends end_points = ends_of(integrand, panels);
  engine::Run run = integrand.prepare(outputs, pairs, {.aside = end_points.outputs});
  const auto [first, e0, e1, e2, e3, e4] = end_values(integrand, end_points);
  const auto add_up_pairs = [&](const RangeSet& ranges) {
    auto [tally, done] = add_up(run, ranges, 3);
    tally.sums.resize(keeps_sign ? 4 : 5);
    if (keeps_sign) tally.sums.insert(tally.sums.begin() + 3, Sum{std::abs(tally.sums[2].value())});
    return std::pair(tally.sums, done);
  };
  run.progress.total = 2 * pairs.n;
  run.progress.weight = 2;
  const RangeSet all_pairs = engine::indices_between(0, pairs.n);
  const auto [sums, done] = add_up_pairs(all_pairs);
  const bool odd = panels % 2 != 0;
  const SimpsonRule rule(integrand, panels);
  const std::array<double, 5> no_panel{}, last = odd ? std::array{e0, e1, e2, e3, e4} : no_panel;
  const double rise = pairs.n == 0 ? 0 : (odd ? e0 : e4) - first;
  const Estimate plain = rule.rounded(rule.apply(sums, rise, last), first, e2, e4);
  integrand.check_finite(plain.value + plain.error, x, pairs);
  if (done < pairs.n) return {{}, {}, 4 * done};

  Integral integral{plain.value, plain.error, 2 * panels + (odd ? 3 : 1)};
  const double size = std::max(plain.magnitude, std::abs(plain.value));
  Refinement found =
      refine(gauge, rule.cells, std::min(plain.error, size / 16) / 8, integrand.precision);
  if (found.error == HUGE_VAL) return diverging(integral, found);
  const double missed = std::abs(found.value - rule.on_cells(gauge, found.refined));
  // One point on a narrow peak can swamp the sum, and the sum's error with it.
  const bool swamped = !found.refined.empty() && 16 * size_of(found.refined) < rule.cells.count &&
                       std::max(missed, plain.error) > size / 16;
  // Less than one panel's share may be digits that the expression loses between the points, as
  // (1 - cos(x)) / (x * x) does close to 0. The plain sum is then the better value.
  const double share = size / static_cast<double>(panels);
  if (missed <= std::max(plain.error + found.error, share) && !swamped) {
    integral.error = plain.error + missed + found.error;
    if (is_unresolved(found, plain)) integral.remark = unresolved_remark(found);
    return integral;
  }

  found = refine(gauge, rule.cells, 0, integrand.precision);
  if (found.error == HUGE_VAL) return diverging(integral, found);
  const RangeSet rest = subtract(all_pairs, found.refined);
  const auto [rest_sums, rest_done] = add_up_pairs(rest);
  if (rest_done < size_of(rest)) return {{}, {}, 4 * rest_done};
  Sum rises;
  double ends = 0;
  for (const Range& range : rest) {
    const double from = gauge.at(rule.cells.edge(range.first));
    const double to = gauge.at(rule.cells.edge(range.last + 1));
    rises.add(to - from);
    ends += std::abs(from) + std::abs(to);
  }
  const bool last_is_refined = contains(found.refined, pairs.n);
  const Estimate bulk = rule.rounded(
      rule.apply(rest_sums, rises.value(), last_is_refined ? no_panel : last), 0, 0, ends);
  integrand.check_finite(bulk.value + found.value, x, pairs);
  integral.value = bulk.value + found.value;
  integral.error = bulk.error + found.error;
  integral.remark = found.refined.empty() || is_unresolved(found, bulk)
                        ? unresolved_remark(found)
                        : refined_remark(found, rule.cells);
  return integral;
}

}  // namespace rngcount
