#include "graph/cuda_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graph/ops.hpp"

namespace rngcount {
namespace {

// A GPU converts floats at a quarter of the rate at which it multiplies them. A float from 0 to
// 2^23, times the least denormal and rounded toward zero, has its whole part for its bits.
bool truncates_by_product(const Graph& graph, const Node& cast, const ValuesOf& values_of) {
  const Interval& from = values_of(cast.args[0]);
  return graph.type(cast.args[0]) == Type::f32 && !is_real(cast.type) && !from.may_be_nan &&
         from.low >= 0 && from.high < rank_of(0x1p23F);
}

// A factor that is a power of two, as in `(int)(u * 256)`, rounds nothing and so joins the
// denormal.
std::string truncating_product(const Graph& graph, NodeId whole_product) {
  NodeId x = whole_product;
  float scale = 0x1p-149F;
  const auto factor =
      graph[x].op == Op::multiply ? graph.constant_value(graph[x].args[1]) : std::nullopt;
  if (factor && factor->as<float>() >= 1 && factor->bits % (1U << 23) == 0) {
    scale *= factor->as<float>();
    x = graph[x].args[0];
  }
  return fmt::format("RNGCOUNT_GPU_OR_CPU(__float_as_uint(__fmul_rz(n{}, {:a}f)), i32(n{}))", x,
                     double{scale}, whole_product);
}

// An operator on floats whose operands and result are flushed is one instruction with the suffix
// ftz.
std::optional<std::string> flushing_instruction(const Graph& graph, NodeId id,
                                                const ValuesOf& values_of) {
  constexpr std::pair<Op, std::string_view> instructions[] = {{Op::add, "add.rn"},
                                                              {Op::subtract, "sub.rn"},
                                                              {Op::multiply, "mul.rn"},
                                                              {Op::fma, "fma.rn"},
                                                              {Op::fast_log2, "lg2.approx"},
                                                              {Op::fast_exp2, "ex2.approx"},
                                                              {Op::fast_sqrt, "sqrt.approx"},
                                                              {Op::fast_rsqrt, "rsqrt.approx"},
                                                              {Op::fast_reciprocal, "rcp.approx"}};
  const bool is_flush = graph[id].op == Op::flush;
  const Node& node = graph[is_flush ? graph[id].args[0] : id];
  const auto* const instruction =
      std::ranges::find(instructions, node.op, &std::pair<Op, std::string_view>::first);
  const auto is_normal = [&](NodeId value) { return !has_denormals(Type::f32, values_of(value)); };
  if (node.type != Type::f32 || instruction == std::end(instructions) ||
      !(is_flush || (info_of(node.op).math != Math::exact && is_normal(id))))
    return std::nullopt;
  std::string places, operands;
  for (int k = 0; const NodeId operand : node.operands()) {
    const Node& size = graph[graph[operand].op == Op::negate ? graph[operand].args[0] : operand];
    if (size.op != Op::flush && !is_normal(operand)) return std::nullopt;
    places += fmt::format(", %{}", ++k);
    operands += fmt::format(", \"f\"(n{})",
                            graph[operand].op == Op::flush ? graph[operand].args[0] : operand);
  }
  return fmt::format("RNGCOUNT_ASM(float, ops::Apply_{}::of(n{}), \"{}.ftz.f32 %0{};\", \"=f\"{})",
                     info_of(graph[id].op).name, fmt::join(graph[id].operands(), ", n"),
                     instruction->second, places, operands);
}

}  // namespace

std::string cuda_expression(const Graph& graph, NodeId id, const ValuesOf& values_of) {
  if (const auto instruction = flushing_instruction(graph, id, values_of)) return *instruction;
  const Node& node = graph[id];
  const std::string_view type = cuda_type(node.type);
  const auto [a, b, c] = node.args;
  if (is_real_as_bits(node.op) && !values_of(a).may_be_nan)
    return fmt::format("ops::bits_of(n{})", a);
  switch (node.op) {
    case Op::constant: return fmt::format("ops::from_bits<{}>({:#x}ul)", type, node.payload);
    case Op::select: return fmt::format("n{} ? n{} : n{}", a, b, c);
    case Op::cast:
      if (node.type == Type::boolean) return fmt::format("ops::truth(n{})", a);
      if (truncates_by_product(graph, node, values_of)) return truncating_product(graph, a);
      return fmt::format("ops::convert<{}>(n{})", type, a);
    case Op::lookup:
      return fmt::format("ops::from_bits<{0}>(tables[{1}][u64(n{2}) < {3}ul ? n{2} : 0])", type,
                         node.payload, a, graph.tables()[node.payload]->entries.size());
    default:
      return fmt::format("ops::Apply_{}::of(n{})", info_of(node.op).name,
                         fmt::join(node.operands(), ", n"));
  }
}

std::string_view cuda_type(Type type) {
  constexpr auto spellings = names("u32", "i32", "u32", "i64", "u64", "float", "double");
  return spellings[static_cast<std::size_t>(type)];
}

std::string cuda_statements(const Graph& graph, std::span<const NodeId> roots,
                            const std::function<std::string(const Node&)>& leaf,
                            std::span<const NodeId> passed) {
  const Intervals intervals(graph, roots);
  const ValuesOf values_of = [&](NodeId id) -> const Interval& { return intervals[id]; };
  std::string code;
  for (const NodeId id : graph.nodes_for(roots)) {
    const Node& node = graph[id];
    const auto place = std::ranges::lower_bound(passed, id);
    const std::string value = place != passed.end() && *place == id
                                  ? fmt::format("ops::from_bits<{}>(constants[{}])",
                                                cuda_type(node.type), place - passed.begin())
                              : node.is_input() ? leaf(node)
                                                : cuda_expression(graph, id, values_of);
    // NVRTC tries to fold a const integer through all that it depends on, in exponential time.
    code += fmt::format("{} n{} = {};\n", cuda_type(node.type), id, value);
  }
  return code;
}

}  // namespace rngcount
