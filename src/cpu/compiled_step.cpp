#include "cpu/compiled_step.hpp"

#include <fmt/format.h>

#include <set>

#include "graph/cuda_source.hpp"
#include "support/error.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::cpu {
namespace {

// The leaves, and the computed nodes that an output other than a sum reads.
std::vector<NodeId> nodes_in_columns(const Step& step) {
  std::set<NodeId> nodes;
  for (NodeId id = 0; id < step.graph.nodes().size(); ++id) {
    if (step.graph[id].is_input()) nodes.insert(id);
  }
  for (Outputs outputs : step.turns) {
    outputs.summed.clear();
    for (const NodeId root : outputs.roots()) {
      if (step.graph[root].arity != 0) nodes.insert(root);
    }
  }
  return {nodes.begin(), nodes.end()};
}

std::string source_of(const Step& step, std::span<const NodeId> in_columns) {
  const Graph& graph = step.graph;
  std::string parameters, arguments, results;
  std::map<Node, std::string> leaves;
  for (std::size_t k = 0; const NodeId id : in_columns) {
    const std::string_view type = cuda_type(graph.type(id));
    parameters += fmt::format(", {}* __restrict c{}", type, id);
    arguments += fmt::format(", ({}*)columns[{}]", type, k++);
    const std::string place = fmt::format("c{}[at + k]", id);
    if (graph[id].arity != 0) {
      results += fmt::format("{} = n{};\n", place, id);
    } else {
      leaves[graph[id]] =
          graph[id].op == Op::index ? fmt::format("{0} = u64({0}) + rise", place) : place;
    }
  }
  std::size_t sums = 0;
  for (const Outputs& outputs : step.turns) {
    for (const NodeId id : outputs.summed)
      results += fmt::format("parts[{} + k] += n{};\n", 2 * sum_parts * sums++, id);
  }
  return fmt::format(
      R"(#include "graph/arithmetic.hpp"
namespace rngcount {{
#if defined(__x86_64__) && !defined(__AVX512DQ__)
// AVX2 cannot convert a long. The halves convert exactly, so their sum rounds just once.
template <> RNGCOUNT_SHARED double ops::convert<double, i64>(i64 value) {{
return i32(high_half(value)) * 0x1p32 + low_half(value);
}}
#endif
[[gnu::noinline]] static void run(const u64* const* __restrict tables, double* __restrict sums,
                                  u64 size, u64 rise{0}) {{
for (u64 row = 0; row < {1}; row += size % {2} == 0 ? 2 : 1) {{
for (u64 k = 0; k < {2}; ++k) sums[row * {2} + k] = 0;
}}
for (u64 at = 0; at < size; at += {2}) {{
double* const parts = sums + (at + {2} <= size ? 0 : {2});
for (u64 k = 0; k < {2}; ++k) {{
{3}{4}}}
}}
}}
extern "C" void entry(void* const* columns, const u64* const* tables, double* sums, u64 size,
                      u64 rise) {{ run(tables, sums, size, rise{5}); }}
}}
)",
      parameters, 2 * sums, sum_parts,
      cuda_statements(graph, step.roots(), [&](const Node& leaf) { return leaves.at(leaf); }),
      results, arguments);
}

}  // namespace

CompiledStep::CompiledStep(const Step& step)
    : used_(nodes_in_columns(step)),
      columns_(used_.size()),
      sums_(step.turns.size() * step.turns[0].summed.size()),
      entry_(reinterpret_cast<Entry>(compile_for_host(source_of(step, used_), Vectors::widest))) {
  for (const auto& table : step.graph.tables()) tables_.push_back(table->entries.data());
}

const FoldedSum* CompiledStep::run(const Columns& columns, std::size_t size, u64 rise) {
  for (std::size_t k = 0; k < used_.size(); ++k) columns_[k] = columns.values<void>(used_[k]);
  entry_(columns_.data(), tables_.data(), sums_.data(), size, rise);
  return sums_.data();
}

std::optional<CompiledStep> StepCompiler::compiled(const Step& step) {
  if (when_ == Compiling::at_once) return CompiledStep(step);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return std::nullopt;
  if (!std::exchange(has_tried_, true)) {
    try {
      compiled_.emplace(step);
    } catch (const Failure&) {
      return std::nullopt;  // Columns give the same answer, and need no compiler.
    }
  }
  return compiled_;
}

}  // namespace rngcount::cpu
