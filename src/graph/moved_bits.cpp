#include "graph/moved_bits.hpp"

#include <algorithm>

#include "graph/term.hpp"

namespace rngcount {

NodeId MovedBits::operator()(NodeId value) {
  if (!is_real(graph_.type(value))) return value;
  if (!known_.contains(value)) known_.emplace(value, trace(value));
  return known_[value];
}

bool MovedBits::is_standard(NodeId value) { return (*this)(value) == standard(value); }

NodeId MovedBits::sign(NodeId value) {
  const Term bits{&graph_, (*this)(value)};
  return (bits.to(size_of(bits.type()) == 4 ? Type::i32 : Type::i64) < 0).id;
}

NodeId MovedBits::standard(NodeId value) {
  return graph_.apply(graph_.type(value) == Type::f32 ? Op::float_as_uint : Op::double_as_long,
                      {value});
}

NodeId MovedBits::trace(NodeId value) {
  const Node node = graph_[value];
  const auto [a, b, c] = node.args;
  const Type integer = node.type == Type::f32 ? Type::u32 : Type::i64;
  if (is_bits_as_real(node.op)) return a;
  if (node.op == Op::constant) return graph_.constant({integer, node.payload});
  if (node.op == Op::select && !(is_standard(b) && is_standard(c))) {
    return graph_.select(a, (*this)(b), (*this)(c));
  }
  if (node.op == Op::copysign && !is_standard(a)) {
    const u64 top = u64{1} << (width_of(integer) - 1);
    const Term size{&graph_, (*this)(a)}, sign{&graph_, (*this)(b)};
    return ((size & (top - 1)) | (sign & top)).id;
  }
  if (node.op == Op::lookup) {
    const Table& table = *graph_.tables()[node.payload];
    const auto is_nan = [&](u64 bits) { return std::isnan(Value(table.type, bits).to_double()); };
    const auto [copy, is_new] = integer_tables_.try_emplace(node.payload);
    if (is_new && std::ranges::any_of(table.entries, is_nan)) {
      copy->second = std::make_shared<const Table>(Table{table.name, integer, table.entries});
    }
    if (copy->second) return graph_.lookup(copy->second, a);
  }
  return standard(value);
}

}  // namespace rngcount
