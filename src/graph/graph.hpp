// The typed form of expressions: a list of nodes, each using only earlier ones. Every node is
// total and free of side effects, so a back end may evaluate all of them, in order.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/value.hpp"

namespace rngcount {

enum class Op : u8 {
  constant,   // payload: the Value's bits
  draw,       // payload: which of the program's draws. u32, f32 or f64, as the cuRAND call gives
  word,       // payload: which raw word of the step. u32
  index,      // payload: which turn of the step. i64: the sample's index
  thread,     // i64: the sample's stream
  is_sample,  // payload: which turn of the step. boolean: false on a layout's padding
  variable,   // a free variable: `x` of an integral, or what a bisection ranges over
  choice,     // payload: which. boolean: something that a compiler may do either way
  result,     // payload: which result of a walk (graph/walk.hpp)
  cast,       // args[0] as this node's type
  select,     // args[0] ? args[1] : args[2]
  lookup,     // payload: which table. args[0] is an i64; out of range it reads entry 0
#define RNGCOUNT_OP(name, ...) name,
#include "graph/ops.def"
#undef RNGCOUNT_OP
};

// One call of cuRAND per sample. Op::draw nodes refer to it: a `word` draw is read as u32 for
// `curand()` and as f32 for `curand_uniform()`, and as both where `u` and `w` both appear.
// Compiled code makes its own conversions, so it draws `raw` words, which no generator rescales. If
// it caches normals, two samples share all the words of a step, and a boolean says which one this
// is.
enum class DrawKind : u8 { word, uniform_double, normal, raw, raw_of_pair };
constexpr auto names_of(DrawKind) { return names("word", "double", "normal", "raw", "raw pair"); }

using NodeId = u32;

struct Node {
  Op op = Op::constant;
  Type type = Type::i32;
  u8 arity = 0;
  std::array<NodeId, 3> args{};
  u64 payload = 0;

  std::span<const NodeId> operands() const { return {args.data(), arity}; }
  bool is_input() const { return arity == 0 && op != Op::constant; }
  auto operator<=>(const Node&) const = default;
};

// An array that expressions may index. It is never empty.
struct Table {
  std::string name;
  Type type = Type::f64;
  std::vector<u64> entries;  // the bits of Values

  u64 at(u64 index) const { return entries[index < entries.size() ? index : 0]; }
};

class Graph {
 public:
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const std::shared_ptr<const Table>> tables() const { return tables_; }
  Type type(NodeId id) const { return nodes_[id].type; }
  std::optional<Value> constant_value(NodeId id) const;

  // Each of these reuses an equal node, and folds constants where the result is exact.
  NodeId constant(Value value);
  NodeId leaf(Op op, Type type, u64 payload = 0);
  NodeId cast(NodeId from, Type to);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false);
  NodeId lookup(const std::shared_ptr<const Table>& table, NodeId index);
  // An operator of the table. The operands have one type, which the operator accepts.
  NodeId apply(Op op, std::initializer_list<NodeId> operands);

  // Whichever of the above makes `node`, whose operands are `ids[arg]` in this graph, and whose
  // table, if it has one, is among `tables`.
  NodeId copy(Node node, std::span<const NodeId> ids,
              std::span<const std::shared_ptr<const Table>> tables);

  // Copies what `roots` need of another graph, and gives their new ids. Where `replace` gives a
  // node of this graph for a leaf (other than a constant), that takes the leaf's place.
  using Replace = std::function<std::optional<NodeId>(const Node& leaf)>;
  std::vector<NodeId> import(const Graph& from, std::span<const NodeId> roots,
                             const Replace& replace = {});

  // The roots and all the nodes that they need, in rising order.
  std::vector<NodeId> nodes_for(std::span<const NodeId> roots) const;

 private:
  NodeId add(const Node& node);
  NodeId apply_operator(Op op, const std::array<NodeId, 3>& args);

  std::vector<Node> nodes_;
  std::map<Node, NodeId> ids_;
  std::vector<std::shared_ptr<const Table>> tables_;
};

}  // namespace rngcount
