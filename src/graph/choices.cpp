// Every way in which a compiler may fuse. A product may reach a sum unrounded through whatever only
// moves it or changes its sign, however many other uses it has. The last step of a math function
// may be such a product too, so the sum may see its result with more digits than its type holds.
#include <cfloat>
#include <map>

#include "graph/fusing.hpp"
#include "graph/interval.hpp"

namespace rngcount {
namespace {

using fusing::Arithmetic;
using fusing::Signed;

// What the values that a node can take tell about it.
class Facts {
 public:
  explicit Facts(const Program& program)
      : is_optimised(program.is_optimised),
        graph_(program.graph),
        intervals_(graph_, program.roots(), {}, Tolerance::documented) {}

  // NaN unless it always has the same value.
  double constant(NodeId id) const {
    return intervals_[id].is_point() && !intervals_[id].may_be_nan ? end(id, intervals_[id].low)
                                                                   : NAN;
  }

  // Whether the node times this factor needs no rounding.
  bool scales_exactly(NodeId id, double factor) const {
    int exponent = 0;
    if (std::abs(std::frexp(factor, &exponent)) != 0.5 || !intervals_[id].has_numbers())
      return false;
    const bool single = graph_.type(id) == Type::f32;
    const double low = end(id, intervals_[id].low), high = end(id, intervals_[id].high);
    if (exponent > 0)
      return std::max(-low, high) * std::abs(factor) <= (single ? FLT_MAX : DBL_MAX);
    const bool is_whole = graph_[id].op == Op::cast && !is_real(graph_.type(graph_[id].args[0]));
    return (is_whole ? 1 : std::max(low, -high)) * std::abs(factor) >= (single ? FLT_MIN : DBL_MIN);
  }

  const bool is_optimised;

 private:
  double end(NodeId id, Rank rank) const { return value_at(graph_.type(id), rank).to_double(); }

  const Graph& graph_;
  Intervals intervals_;
};

// Builds one sum with one of its operands left unrounded.
class Fuser {
 public:
  Fuser(const Graph& from, const Facts& facts, Graph& to, std::span<const NodeId> ids,
        fusing::Format format, Signed addend)
      : from_(from), facts_(facts), to_(to), ids_(ids), format_(format), addend_(addend) {}

  // Nothing if there is no rounding to leave out. With `as_size`, the term's sign is dropped first.
  std::optional<NodeId> operator()(Signed term, bool as_size = false) {
    const std::tuple key{term.id, term.negated, as_size};
    if (!known_.contains(key)) known_.emplace(key, build(term, as_size));
    return known_[key];
  }

 private:
  NodeId copy_of(NodeId id, bool as_size) {
    return as_size ? to_.apply(Op::fabs, {ids_[id]}) : ids_[id];
  }

  NodeId plain_sum(NodeId term, bool negated) {
    const NodeId first = Signed{term, negated}.in(to_);
    const NodeId sum = to_.apply(Op::add, {first, addend_.in(to_)});
    return format_ ? to_.apply(*format_, {sum}) : sum;
  }

  std::optional<NodeId> either(NodeId condition, Signed first, Signed second, bool as_size) {
    const std::optional<NodeId> a = (*this)(first, as_size), b = (*this)(second, as_size);
    if (!a && !b) return std::nullopt;
    const NodeId if_true = a ? *a : plain_sum(copy_of(first.id, as_size), first.negated);
    return to_.select(condition, if_true,
                      b ? *b : plain_sum(copy_of(second.id, as_size), second.negated));
  }

  // Whether the node is a constant that a minimum or a maximum may simply ignore.
  bool is_unbounded(NodeId id) const {
    return !std::isfinite(from_.constant_value(id).value_or(0).to_double());
  }

  // Whether the node is made from the bits of a product. A compiler may find that this leaves the
  // product as it was, or changes only its sign.
  bool may_hide_product(NodeId id) {
    if (!is_bits_as_real(from_[id].op)) return false;
    if (facts_.is_optimised) return masks_product(from_[id].args[0], from_.type(id));
    return std::ranges::any_of(from_.nodes_for({&id, 1}), [&](NodeId earlier) {
      return gives_bits_of_product(from_[earlier], from_.type(id));
    });
  }

  bool gives_bits_of_product(const Node& node, Type type) {
    return is_real_as_bits(node.op) && from_.type(node.args[0]) == type && (*this)({node.args[0]});
  }

  // What a compiler has left of that, only an assembler can still see through: masks and moves.
  bool masks_product(NodeId bits, Type type, int depth = 0) {
    constexpr int deepest = 8;
    const Node& node = from_[bits];
    if (gives_bits_of_product(node, type)) return true;
    const bool passes_bits = (node.op >= Op::bit_and && node.op <= Op::shift_right) ||
                             node.op == Op::cast || node.op == Op::select;
    return passes_bits && depth < deepest &&
           std::ranges::any_of(node.operands(), [&](NodeId operand) {
             return masks_product(operand, type, depth + 1);
           });
  }

  std::optional<NodeId> build(Signed term, bool as_size) {
    const Node& node = from_[term.id];
    const auto [a, b, c] = node.args;
    const auto moved = [&](NodeId id, bool negates) {
      return (*this)({id, term.negated != (negates && !as_size)}, as_size);
    };
    switch (node.op) {
      case Op::negate: return moved(a, true);
      case Op::flush: return moved(a, false);
      case Op::abs:
      case Op::fabs: return (*this)({a, term.negated}, true);
      case Op::select: return either(ids_[a], {b, term.negated}, {c, term.negated}, as_size);
      case Op::copysign:
        if (as_size) return moved(a, false);
        return either(to_.apply(Op::signbit, {ids_[b]}), {a, !term.negated}, {a, term.negated},
                      true);
      case Op::min:
      case Op::max:
      case Op::fmin:
      case Op::fmax:
        if (a == b || is_unbounded(b)) return moved(a, false);
        return is_unbounded(a) ? moved(b, false) : std::nullopt;
      case Op::ldexp:
      case Op::scalbn: return facts_.constant(b) == 0 ? moved(a, false) : std::nullopt;
      default: break;
    }
    if (is_inexact(node.op) || may_hide_product(term.id))
      return plain_sum(to_.apply(Op::unrounded, {copy_of(term.id, as_size)}), term.negated);
    const std::optional<Arithmetic> step = fusing::arithmetic_at(from_, term.id);
    if (!step || step->format != format_) return std::nullopt;
    const double left = facts_.constant(step->left), right = facts_.constant(step->right);
    if (step->is_sum()) {
      if (right == 0) return moved(step->left, false);
      return left == 0 ? moved(step->right, step->op == Op::subtract) : std::nullopt;
    }
    if (std::abs(right) == 1) return moved(step->left, right < 0);
    if (step->op == Op::multiply && std::abs(left) == 1) return moved(step->right, left < 0);
    return product(*step, term.negated, as_size);
  }

  // A division by a power of two is a product too.
  std::optional<NodeId> product(const Arithmetic& step, bool negated, bool as_size) {
    double right = facts_.constant(step.right);
    NodeId factor = copy_of(step.right, as_size);
    if (step.op == Op::divide) {
      int exponent = 0;
      if (format_ || std::abs(std::frexp(right, &exponent)) != 0.5) return std::nullopt;
      right = 1 / right;
      factor = to_.constant(converted(as_size ? std::abs(right) : right, from_.type(step.right)));
    }
    const bool exact =
        facts_.scales_exactly(step.left, right) ||
        (step.op == Op::multiply && facts_.scales_exactly(step.right, facts_.constant(step.left)));
    if (exact && !format_) return std::nullopt;
    return fusing::fused_sum(to_, format_, {copy_of(step.left, as_size), negated}, factor, addend_);
  }

  const Graph& from_;
  const Facts& facts_;
  Graph& to_;
  std::span<const NodeId> ids_;
  fusing::Format format_;
  Signed addend_;
  std::map<std::tuple<NodeId, bool, bool>, std::optional<NodeId>> known_;
};

// The GPU can scale a product of floats by 2, 4 or 8, up or down, before it rounds it. That shows
// only where the product overflows or is subnormal.
std::optional<NodeId> scaled_product(const Graph& from, const Facts& facts, Graph& to,
                                     std::span<const NodeId> ids, const Arithmetic& step) {
  if (step.is_sum() || step.format || from.type(step.left) != Type::f32) return std::nullopt;
  const bool scale_is_left = step.op == Op::multiply && std::isnan(facts.constant(step.right));
  const NodeId scaled = scale_is_left ? step.right : step.left;
  const double factor = facts.constant(scale_is_left ? step.left : step.right);
  int exponent = 0;
  if (std::abs(std::frexp(factor, &exponent)) != 0.5 || std::abs(exponent - 1) > 3)
    return std::nullopt;
  if (facts.scales_exactly(scaled, 16) && facts.scales_exactly(scaled, 1.0 / 16))
    return std::nullopt;

  // Doubles hold the product of two floats, and its multiple, exactly.
  const std::function<std::optional<NodeId>(NodeId)> in_doubles =
      [&](NodeId id) -> std::optional<NodeId> {
    const Node& node = from[id];
    if (node.op == Op::multiply) {
      const NodeId left = to.cast(ids[node.args[0]], Type::f64);
      return to.apply(Op::multiply, {left, to.cast(ids[node.args[1]], Type::f64)});
    }
    const bool moves = node.op == Op::negate || node.op == Op::fabs;
    const std::optional<NodeId> inner = moves ? in_doubles(node.args[0]) : std::nullopt;
    return inner ? std::optional(to.apply(node.op, {*inner})) : std::nullopt;
  };
  const std::optional<NodeId> product = in_doubles(scaled);
  if (!product) return std::nullopt;
  return to.cast(to.apply(step.op, {*product, to.constant(factor)}), Type::f32);
}

}  // namespace

Program with_choices(const Program& open) {
  const Program program = fusing::simplified(open, false);
  const Graph& from = program.graph;
  const Facts facts(program);
  u64 choices = 0;
  return rewritten(
      program, [&](Graph& graph, NodeId id, std::span<const NodeId> ids) -> std::optional<NodeId> {
        const Node& node = from[id];
        if (node.op == Op::pin || node.op == Op::argument) return ids[node.args[0]];
        // cuRAND's angle is a product and a sum, which may or may not be fused.
        if (node.op == Op::normal_sin || node.op == Op::normal_cos)
          return graph.apply(node.op, {graph.apply(Op::unrounded, {ids[node.args[0]]})});
        const std::optional<Arithmetic> step = fusing::arithmetic_at(from, id);
        if (!open.flags.fmad || !step) return std::nullopt;

        NodeId result = graph.copy(node, ids, from.tables());
        const auto offer = [&](std::optional<NodeId> other) {
          if (other)
            result = graph.select(graph.leaf(Op::choice, Type::boolean, choices++), *other, result);
        };
        offer(scaled_product(from, facts, graph, ids, *step));
        if (!step->is_sum()) return result;
        const Signed left{step->left}, right{step->right, step->op == Op::subtract};
        for (const auto& [term, addend] : {std::pair(left, right), std::pair(right, left)})
          offer(
              Fuser(from, facts, graph, ids, step->format, {ids[addend.id], addend.negated})(term));
        return result;
      });
}

}  // namespace rngcount
