#include "theory/read_bits.hpp"

#include <bit>

namespace rngcount {
namespace {

constexpr u64 every_bit = ~u64{0};

// The bits of one operand that the `wanted` bits of an integer node's result come from.
u64 bits_behind(const Graph& graph, const Node& node, std::size_t operand, u64 wanted) {
  const Type type = graph.type(node.args[operand]);
  if (is_real(type) || is_real(node.type) || node.type == Type::boolean) return every_bit;
  const u64 width = width_of(type), top_bit = u64{1} << (width - 1);
  const u64 sign = type == Type::i32 || type == Type::i64 ? top_bit : 0;
  const u64 and_lower = every_bit >> std::countl_zero(wanted);
  const std::optional<Value> other =
      node.arity == 2 ? graph.constant_value(node.args[1 - operand]) : std::nullopt;
  const bool shifts = operand == 0 && other && other->bits < width;
  switch (node.op) {
    case Op::cast: return wanted | (wanted / 2 >= top_bit ? sign : 0);
    case Op::select: return operand == 0 ? every_bit : wanted;
    case Op::bit_and: return other ? wanted & other->bits : wanted;
    case Op::bit_or: return other ? wanted & ~other->bits : wanted;
    case Op::bit_xor:
    case Op::bit_not: return wanted;
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::negate: return and_lower;
    case Op::shift_left: return shifts ? wanted >> other->bits : every_bit;
    case Op::shift_right: return shifts ? wanted << other->bits | sign : every_bit;
    default: return every_bit;
  }
}

}  // namespace

u64 read_bits(const Program& program, NodeId node, std::vector<u64>& moduli) {
  const Graph& graph = program.graph;
  std::vector<u64> read(graph.nodes().size());
  for (const NodeId root : program.roots()) read[root] = every_bit;
  for (auto id = static_cast<NodeId>(read.size()); id-- > 0;) {
    const Node& user = graph[id];
    read[id] &= every_bit >> (64 - width_of(user.type));
    if (read[id] == 0) continue;
    if (user.op == Op::remainder && user.args[0] == node &&
        graph.constant_value(user.args[1]).value_or(0).bits != 0) {
      moduli.push_back(graph[user.args[1]].payload);
      continue;
    }
    for (std::size_t k = 0; k < user.arity; ++k)
      read[user.args[k]] |= bits_behind(graph, user, k, read[id]);
  }
  return read[node];
}

}  // namespace rngcount
