#include "lang/version_1.hpp"

#include <algorithm>

#include "graph/fusing.hpp"

namespace rngcount {

std::optional<NodeId> fused_in_version_1(std::span<const Node> terms, std::span<const u32> uses,
                                         Graph& graph, std::span<const NodeId> ids) {
  using fusing::Signed;
  const auto is_input = [&](NodeId id) { return graph[id].is_input(); };
  const auto lone_product = [&](NodeId term) -> std::optional<Signed> {
    for (bool negated = false; uses[term] == 1; negated = !negated) {
      if (terms[term].op == Op::multiply &&
          std::ranges::any_of(graph.nodes_for(ids.subspan(term, 1)), is_input))
        return Signed{term, negated};
      if (terms[term].op != Op::negate) break;
      term = terms[term].args[0];
    }
    return std::nullopt;
  };
  const Node& sum = terms.back();
  const bool subtracts = sum.op == Op::subtract;
  if (!is_real(sum.type) || (sum.op != Op::add && !subtracts)) return std::nullopt;
  const auto left = lone_product(sum.args[0]), right = lone_product(sum.args[1]);
  if (!left && !right) return std::nullopt;
  const bool takes_left = left && !(left->negated && !subtracts && right && !right->negated);
  const Signed product = takes_left ? *left : Signed{right->id, right->negated != subtracts};
  const auto& factors = terms[product.id].args;
  return fusing::fused_sum(graph, {}, {ids[factors[0]], product.negated}, ids[factors[1]],
                           {ids[sum.args[takes_left ? 1 : 0]], takes_left && subtracts});
}

}  // namespace rngcount
