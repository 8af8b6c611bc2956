// What a front end gives: a typed graph, with its draws, its results and its faults.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "graph/walk.hpp"
#include "support/error.hpp"

namespace rngcount {

// Something that is an error if it happens. `condition` holds just where C would have reached it.
struct Fault {
  NodeId condition;
  std::string what;             // "integer division by zero", "the index of k is outside 0 to 99"
  std::optional<NodeId> index;  // the offending table index, an i64
};

struct Define {
  std::string name;
  std::string literal;  // "31", "-1e-7f"

  bool operator==(const Define&) const = default;
};

// How a compiler is told to treat the text.
struct CompileFlags {
  bool fmad = true;  // a product may fuse with the sum that uses it

  bool operator==(const CompileFlags&) const = default;
};

// A position in the list of libraries (library/library.hpp). The first is the default.
enum class Layout : u8 {};

struct Compiled;
struct Passes;

struct Program {
  Graph graph;
  std::vector<DrawKind> draws;     // in the order in which a sample makes them
  std::optional<NodeId> where;     // boolean
  std::optional<NodeId> key;       // i64; a float key is refused
  std::optional<NodeId> value;     // any type
  std::vector<Fault> faults;       // those of the key and the value count only where `where` holds
  std::optional<NodeId> finished;  // boolean, if loops were cut short: the sample ended before that
  CompileFlags flags;
  bool fused = false;               // whether any product was fused
  std::vector<std::string> unused;  // defines and tables that the text never mentions
  std::size_t short_draws = 0;      // the first draws are the short names', and the rest are calls
  std::string names_remark;         // what the short names read, if the text has calls too

  // Whether the text meant something else when format version 1 of checkpoints was written.
  bool revised = false;

  // The same program before fusing, from which a proof starts.
  std::shared_ptr<const Program> open;

  // The library that turns raw words into its draws. The default is cuRAND's device API.
  Layout drawn_by{};

  // What it was made from, if a compiler made it.
  std::shared_ptr<const Compiled> compiled;
  bool is_optimised = false;  // a compiler has simplified it already

  // Whether its leaves are the results of a walk, and not draws.
  bool walks() const;
  const Passes* passes() const;  // null unless it walks, and a proof was asked for

  // The nodes of its results and faults, in a fixed order.
  std::vector<NodeId> roots() const;
  void set_roots(std::span<const NodeId> ids);

  // The result that a slot stands for.
  std::optional<NodeId>& result(Slot slot) {
    return slot == Slot::where ? where : slot == Slot::key ? key : value;
  }

  // These may add nodes: `where` or else true, and whether any fault happens.
  NodeId condition() { return where.value_or(graph.constant(true)); }
  NodeId any_fault();
};

// What a proof can know of code that does not unroll into one program.
struct Passes {
  Program first;  // a sample from a fresh state, for as far as its loops were run

  // Whichever pass of those loops is the last, from any state that it might start in. Its draws
  // fill 32 bits.
  std::optional<Program> any;

  // A sample may start with a normal that another left, or on words that another has looked at.
  bool depends_on_earlier = false;

  bool in_order = false;             // no two samples share a word
  bool repeats_one_attempt = false;  // there is one such loop, and its passes are all alike
};

struct Compiled {
  std::string compiler;  // with its architecture and its flags
  u64 digest = 0;        // of the code and of all that it reads
  std::optional<Walk> walk;
  std::shared_ptr<const Passes> passes;

  // The same code as a walk, if the program itself is unrolled. It is there for --kernel reference,
  // and if `is_long`: a GPU would then be slow to compile the unrolled form.
  std::shared_ptr<const Program> as_walk;
  bool is_long = false;
  bool reads_grid = false;  // threadIdx or its kin, whose values for one grid are built in
};

inline bool Program::walks() const { return compiled && compiled->walk; }
inline const Passes* Program::passes() const { return walks() ? compiled->passes.get() : nullptr; }

// A function that was compiled elsewhere. Op::draw k of its body is its k-th argument.
struct Callable {
  struct Parameter {
    Type type;
    bool is_certain;  // if not, no argument is converted between real and integer
  };

  std::vector<Parameter> parameters;
  Program body;                // with a `value`, and perhaps faults
  bool is_sign_known = false;  // of an integer result
};

// The same program with other nodes for its inputs, which `replace` builds in the new graph.
// Its unfused form, `open`, gets the same replacements. The results of a walk stay as they are.
using ReplaceLeaf = std::function<std::optional<NodeId>(Graph& graph, const Node& leaf)>;
Program with_leaves(Program program, const ReplaceLeaf& replace);

// The same program without the nodes that it no longer needs.
Program pruned(Program program);

// The same program, pruned, with each node as `rewrite` builds it in a new
// graph, or else as it was. `ids` are the new nodes for all earlier ones.
using Rewrite =
    std::function<std::optional<NodeId>(Graph& graph, NodeId old, std::span<const NodeId> ids)>;
Program rewritten(const Program& program, const Rewrite& rewrite);

// Whether it reads `i` or `t`.
bool reads_place(const Program& program);

// Hashes of a text, of what each node of a graph computes, and of what a program does.
u64 hash_of(std::string_view text);
std::vector<u64> digests_of(const Graph& graph);
u64 digest_of(const Program& program);

// "integer division by zero", or the like, for the fault whose condition `evaluate` finds true.
std::string describe_fault(const Program& program, const std::function<Value(NodeId)>& evaluate);

// A fault that happened, at a sample or a case of this index. A remedy may follow its text, after
// ';'.
struct FaultError : UsageError {
  FaultError(std::string_view place, u64 at, std::string text);

  u64 index;
  std::string fault;
};

}  // namespace rngcount
