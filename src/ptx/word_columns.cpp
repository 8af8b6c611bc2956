#include "ptx/word_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/cuda_source.hpp"

namespace rngcount::ptx {
namespace {

// Every word pays for all the columns, though the walk may read none of them for it.
constexpr long most_operations = 48;

}  // namespace

bool suits_columns(const Graph& graph, const Node& node) {
  using enum Op;
  if (node.op == cast) {
    const auto is_long = [](Type type) { return type == Type::i64 || type == Type::u64; };
    const Type from = graph.type(node.args[0]);
    return !(is_long(from) && is_real(node.type)) && !(is_real(from) && is_long(node.type));
  }
  if (node.op == divide) return is_real(node.type);
  constexpr Op plain[] = {
      select,        add,           subtract,       multiply,      fma,        negate,
      abs,           fabs,          sqrt,           bit_and,       bit_or,     bit_xor,
      bit_not,       shift_left,    shift_right,    less,          less_equal, greater,
      greater_equal, equal,         not_equal,      logical_and,   logical_or, logical_not,
      float_as_uint, uint_as_float, double_as_long, long_as_double};
  return std::ranges::count(plain, node.op) != 0;
}

std::optional<std::size_t> WordColumns::column_for(const Graph& graph, NodeId root) {
  Graph grown = graph_;
  const NodeId copy = grown.import(graph, std::array{root},
                                   [&](const Node&) { return grown.leaf(Op::word, Type::u32); })[0];
  const auto is_operation = [](const Node& node) { return node.arity != 0; };
  if (std::ranges::count_if(grown.nodes(), is_operation) > most_operations) return std::nullopt;
  graph_ = std::move(grown);
  if (std::ranges::count(columns_, copy) == 0) columns_.push_back(copy);
  return std::ranges::find(columns_, copy) - columns_.begin();
}

std::string WordColumns::source() const {
  std::string arrays, stores, members, loads;
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const std::string_view type = cuda_type(graph_.type(columns_[k]));
    arrays += fmt::format("alignas(64) {} column{}[Size];\n", type, k);
    stores += fmt::format("column{}[k] = n{};\n", k, columns_[k]);
    members += fmt::format("{} column{}; ", type, k);
    loads += fmt::format("column{}[k], ", k);
  }
  return fmt::format(R"(template <u32 Size> struct Columns {{
{}RNGCOUNT_SHARED void set(u32 k, u32 word) {{
{}{}}}
struct Row {{ {}}};
RNGCOUNT_SHARED Row row(u64 k) const {{ return {{{}}}; }}
}};
)",
                     arrays, cuda_statements(graph_, columns_, [](const Node&) { return "word"; }),
                     stores, members, loads);
}

}  // namespace rngcount::ptx
