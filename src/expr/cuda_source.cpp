#include "expr/cuda_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "expr/ops.hpp"

namespace rngcount {
namespace {

std::string code_of(const Graph& graph, const Node& node) {
  const std::string_view type = cuda_type(node.type);
  const auto [a, b, c] = node.args;
  switch (node.op) {
    case Op::constant: return fmt::format("ops::from_bits<{}>({:#x}ul)", type, node.payload);
    case Op::select: return fmt::format("n{} ? n{} : n{}", a, b, c);
    case Op::cast:
      if (node.type == Type::boolean) return fmt::format("ops::truth(n{})", a);
      return fmt::format("ops::convert<{}>(n{})", type, a);
    case Op::lookup:
      return fmt::format("ops::from_bits<{0}>(tables[{1}][u64(n{2}) < {3}ul ? n{2} : 0])", type,
                         node.payload, a, graph.tables()[node.payload]->entries.size());
    default:
      return fmt::format("ops::Apply_{}::of(n{})", row_of(node.op).name,
                         fmt::join(node.operands(), ", n"));
  }
}

}  // namespace

std::string_view cuda_type(Type type) {
  constexpr auto spellings = names("u32", "i32", "u32", "i64", "u64", "float", "double");
  return spellings[static_cast<std::size_t>(type)];
}

std::string cuda_statements(const Graph& graph, std::span<const NodeId> roots,
                            const std::function<std::string(const Node&)>& leaf) {
  const std::vector<bool> needed = graph.needed_by(roots);
  std::string code;
  for (NodeId id = 0; id < needed.size(); ++id) {
    if (!needed[id]) continue;
    const Node& node = graph[id];
    code += fmt::format("const {} n{} = {};\n", cuda_type(node.type), id,
                        node.is_input() ? leaf(node) : code_of(graph, node));
  }
  return code;
}

}  // namespace rngcount
