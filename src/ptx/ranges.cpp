#include "ptx/ranges.hpp"

namespace rngcount::ptx {

RegisterRanges::RegisterRanges(const Routine& routine, const std::vector<Registers>& live)
    : routine_(routine), live_(live), at_start_(routine.blocks.size()) {
  at_start_[0].emplace();
}

void RegisterRanges::enter(u32 block) {
  block_ = block;
  std::optional<Ranges>& known = at_start_[block];
  // The edges back to the head of a loop are still to come. They bring whatever the loop assigns,
  // and whatever an edge into its middle has brought.
  for (u32 inner = block; inner < routine_.blocks[block].loop_end; ++inner) {
    if (inner != block && at_start_[inner]) known.emplace();
    for (const Statement& each : routine_.blocks[inner].statements) {
      if (known && each.has_target()) known->erase(each.target);
      if (known && each.kind == Statement::Kind::draw) known->erase(each.next);
    }
  }
}

NodeId RegisterRanges::value_in(Register k, Simplifier& nodes) const {
  const Type type = routine_.registers[k];
  const std::optional<Ranges>& known = at_start_[block_];
  if (!known || !known->contains(k)) return nodes.leaf(Op::variable, type, k);
  const auto& [bits, as_real] = known->at(k);
  if (bits.is_point()) return nodes.constant(value_at(type, bits.low));

  // The bits of reals of both signs span those of a NaN.
  const Rank sign = (whole(type).high + 1) / 2;
  if (type == Type::boolean || as_real.may_be_nan || bits.low >= sign || bits.high < sign)
    return nodes.leaf(Op::variable, type, k, bits);
  const bool is_wide = type == Type::u64;
  const NodeId real = nodes.leaf(Op::variable, is_wide ? Type::f64 : Type::f32, k, as_real);
  return nodes.cast(nodes.apply(is_wide ? Op::double_as_long : Op::float_as_uint, real), type);
}

void RegisterRanges::leave(u32 to, const std::map<Register, NodeId>& assigned, Simplifier& nodes) {
  if (!at_start_[block_] || to <= block_) return;
  Ranges passed = *at_start_[block_];
  std::erase_if(passed, [&](const auto& each) { return !live_[to][each.first]; });
  for (const auto& [k, value] : assigned) {
    if (!live_[to][k]) continue;
    const NodeId real = nodes.graph.type(value) == Type::boolean ? value : nodes.as_real(value);
    passed[k] = {nodes.values(value), nodes.values(real)};
  }

  std::optional<Ranges>& known = at_start_[to];
  if (!known) known = passed;
  std::erase_if(*known, [&](const auto& each) { return !passed.contains(each.first); });
  for (auto& [k, range] : *known) {
    range.bits.include(passed[k].bits);
    range.as_real.include(passed[k].as_real);
  }
}

}  // namespace rngcount::ptx
