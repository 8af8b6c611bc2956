#include "theory/points.hpp"

#include <bit>
#include <numeric>

#include "graph/interpreter.hpp"
#include "theory/read_bits.hpp"

namespace rngcount {
namespace {

// Above this uniform there are at least four raw words to a float.
constexpr u32 first_float_bits = std::bit_cast<u32>(0x1p-7F);

constexpr u64 max_period = u64{1} << 26, max_rescaled_period = u64{1} << 20;

// The node that `curand()` returns, which is the raw word unless the generator rescales it.
NodeId word_of(Graph& graph, NodeId raw, Generator generator) {
  return curand_draw(DrawKind::word, generator).of({&graph, raw}, Type::u32).id;
}

// A period of the program in that word; else 0.
u64 period_of(const Outcomes& outcomes) {
  if (!outcomes.word_only) return 0;
  Program program = outcomes.program;
  std::vector<u64> moduli;
  const NodeId word = word_of(program.graph, outcomes.raw, outcomes.generator);
  u64 period = std::bit_ceil(read_bits(program, word, moduli) + 1);
  for (const u64 modulus : moduli)
    period = period <= max_period ? std::lcm(period, modulus) : period;
  return period <= (word == outcomes.raw ? max_period : max_rescaled_period) ? period : 0;
}

// For each residue, how many raw values give a word with that residue. The word is the raw value
// plus an offset, which rises by one some two hundred times, and is 0 throughout the first period.
std::shared_ptr<const Table> weights_of_residues(const Outcomes& outcomes, u64 period) {
  Graph graph;
  const NodeId raw = graph.leaf(Op::variable, Type::u32);
  const NodeId word = word_of(graph, raw, outcomes.generator);
  Interpreter interpreter(graph);
  const auto offset_at = [&](u64 value) {
    interpreter.set(raw, value);
    interpreter.run();
    return interpreter[word].bits - value;
  };
  std::vector<i64> rises(period + 1);
  for (u64 first = outcomes.domain.first, last = 0; first <= outcomes.domain.last;
       first = last + 1) {
    // The very last word saturates, so it is a run of its own.
    const u64 offset = offset_at(first);
    last = first;
    for (u64 step = u64{1} << 31; step != 0; step /= 2)
      last += last + step < outcomes.domain.last && offset_at(last + step) == offset ? step : 0;
    const u64 begin = first + offset, end = last + offset + 1;
    rises[0] += static_cast<i64>(end / period - begin / period);
    ++rises[begin % period];
    --rises[end % period];
  }
  std::partial_sum(rises.begin(), rises.end(), rises.begin());
  rises[period] = rises[0];
  Table weights{"weights", Type::f64, {}};
  for (const i64 weight : rises) weights.entries.push_back(Value(static_cast<double>(weight)).bits);
  return std::make_shared<const Table>(std::move(weights));
}

}  // namespace

Points::Points(const Outcomes& outcomes)
    : generator_(outcomes.generator),
      domain_(outcomes.domain),
      type_(outcomes.program.graph.type(outcomes.raw)) {}

Points Points::in_order(const Outcomes& outcomes) {
  Points points(outcomes);
  if (outcomes.uniform_only) {
    Graph graph;
    const NodeId last = points.last_raw_of_float({&graph, graph.constant(first_float_bits)}).id;
    points.last_single_ = graph.constant_value(last).value().bits;
  } else if (outcomes.word_only && fills_words(outcomes.generator)) {
    std::vector<u64> moduli;
    const u64 read = read_bits(outcomes.program, outcomes.raw, moduli);
    points.unread_bits_ = moduli.empty() && read != 0 ? std::countr_zero(read) : 0;
  }
  return points;
}

Points Points::fewest(const Outcomes& outcomes) {
  Points points = in_order(outcomes);
  points.period_ = period_of(outcomes);
  if (!points.ordered() && !fills_words(outcomes.generator))
    points.weights_ = weights_of_residues(outcomes, points.period_);
  return points;
}

// The last raw word whose uniform is at most this float is within one of where the midpoint to the
// next float lies, and two trials settle which.
Term Points::last_raw_of_float(Term bits) const {
  const Term value = apply(Op::uint_as_float, bits), next = apply(Op::uint_as_float, bits + 1);
  const Term middle = (value.to(Type::f64) + next) * (static_cast<double>(domain_.size()) / 2);
  const Term guess = apply(Op::min, middle.to(Type::u32), domain_.last - 1);
  Term last = guess - 1;
  for (const Term trial : {guess, guess + 1})
    last = last + (uniform_of(generator_, trial) <= value);
  return last;
}

Term Points::raw(Term point) const {
  const Term number = point.to(type_);
  if (unread_bits_ != 0) return number << unread_bits_ | ((1U << unread_bits_) - 1);
  if (!last_single_) return number;
  const Term bits = number + (first_float_bits - *last_single_);
  return select(number > *last_single_, last_raw_of_float(bits), number);
}

std::optional<Term> Points::weight(Term point) const {
  if (weights_) return Term{point.graph, point.graph->lookup(weights_, point.id)};
  if (period_ != 0 || unread_bits_ != 0) {
    const Term each =
        point.like((ordered() ? 1 : domain_.size() / period_) << unread_bits_).to(Type::f64);
    return select(point < (ordered() ? 0 : domain_.size() % period_), each + 1, each);
  }
  if (!last_single_) return std::nullopt;
  // The first point has none before it, which `max` makes up for.
  return apply(Op::max, raw(point) - raw(apply(Op::max, point - 1, 0)), 1).to(Type::f64);
}

u64 Points::last_raw(u64 point) const {
  if (!last_single_ || point <= *last_single_) return ((point + 1) << unread_bits_) - 1;
  Graph graph;
  return graph.constant_value(raw({&graph, graph.constant(point)}).id).value().bits;
}

u64 Points::first_raw(u64 point) const {
  return point == domain_.first ? point : last_raw(point - 1) + 1;
}

u64 Points::point_of(u64 raw) const {
  if (!last_single_ || raw <= *last_single_) return raw >> unread_bits_;
  return *last_single_ + std::bit_cast<u32>(uniform_of(generator_, raw)) - first_float_bits;
}

RangeSet Points::covering(const RangeSet& raws) const {
  return points_of(ordered() ? raws : RangeSet{representatives()});
}

u64 Points::words_in(const RangeSet& raws) const {
  if (ordered()) return size_of(raws);
  u64 words = 0;
  if (!weights_)
    return size_of(raws) * (domain_.size() / period_) +
           size_of(subtract(raws, {{domain_.size() % period_, period_}}));
  for (const Range& range : raws) {
    for (u64 raw = range.first; raw <= range.last; ++raw)
      words += static_cast<u64>(std::bit_cast<double>(weights_->at(raw)));
  }
  return words;
}

RangeSet Points::points_of(const RangeSet& raws) const {
  RangeSet points;
  for (const Range& range : raws) append(points, {point_of(range.first), point_of(range.last)});
  return points;
}

RangeSet Points::raws_of(const RangeSet& points) const {
  RangeSet raws;
  for (const Range& range : points) append(raws, {first_raw(range.first), last_raw(range.last)});
  return raws;
}

}  // namespace rngcount
