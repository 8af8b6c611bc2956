#include "ptx/source.hpp"

#include <fmt/format.h>

#include <set>

#include "graph/cuda_source.hpp"
#include "graph/ops.hpp"
#include "ptx/ranges.hpp"
#include "ptx/word_columns.hpp"

namespace rngcount::ptx {
namespace {

using enum Statement::Kind;

constexpr auto slot_places =
    names("mark.position", "mark.float_flag", "mark.double_flag", "mark.cached_float",
          "mark.cached_double", "results.where", "results.key", "results.value");

class SourceWriter {
 public:
  explicit SourceWriter(const Routine& routine)
      : routine_(routine),
        live_(live_registers(routine)),
        as_bits_(registers_read_as_bits(routine)),
        in_order_(draws_in_order(routine)),
        pause_(loop_to_pause_in(routine)) {}

  Walk write() && {
    print("struct Code {{\nstatic constexpr bool in_order = {}, may_pause = {};\n", in_order_,
          pause_.has_value());
    for (Register k = 0; k < routine_.registers.size(); ++k) print("{} r{};\n", held_as(k), k);
    print(
        "template <bool Pauses, class Words>\n{} bool sample(bool resumes, Bookmark& mark, "
        "Words& cursor, const u8* memory, i64 index, i64 thread, SampleResults& results) {{\n",
        is_large() ? "RNGCOUNT_COLD" : "RNGCOUNT_SHARED");
    if (pause_) print("if (resumes) goto block{};\n", *pause_);
    for (Register k = 0; k < routine_.registers.size(); ++k) print("r{} = 0;\n", k);
    for (std::size_t k = 0; k < routine_.objects.size(); ++k) {
      if (routine_.objects[k].is_local)
        print("alignas(8) u8 local{}[{}];\n", k, routine_.objects[k].bytes.size() + 1);
    }
    const auto origin = [](Register slot) {
      return Slot{slot} == Slot::position ? stream_origin : 0;
    };
    for (Register slot = 0; Slot{slot} != Slot::where; ++slot)
      set(slot, fmt::format("{} + {}ul", slot_places.at(slot), origin(slot)));
    for (u32 k = 0; k < routine_.blocks.size(); ++k) write_block(k);
    for (Register slot = 0; slot < slot_places.size(); ++slot)
      print("{} = {} - {}ul;\n", slot_places.at(slot), get(slot), origin(slot));
    print("return true;\n}}\n#ifndef __CUDACC__\n{}#endif\n}};\n", columns_.source());
    return std::move(walk_);
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(walk_.source), format, std::forward<Args>(args)...);
  }

  // Inlined whole, such code takes NVRTC minutes.
  bool is_large() const { return !in_order_ && routine_.blocks.size() > 200; }

  bool is_held_as_real(Register k) const {
    return routine_.registers[k] != Type::boolean && !as_bits_[k];
  }
  std::string_view held_as(Register k) const {
    if (!is_held_as_real(k)) return cuda_type(routine_.registers[k]);
    return routine_.registers[k] == Type::u64 ? "double" : "float";
  }
  std::string get(Register k) const { return fmt::format("ops::bits_of(r{})", k); }
  void set(Register k, std::string_view bits) {
    print("r{} = ops::from_bits<{}>({});\n", k, held_as(k), bits);
  }

  NodeId value_of(NodeId expression) {
    Simplifier& nodes = scope_->nodes;
    return nodes.copy_of(routine_, expression, [&](const Node& leaf) {
      if (leaf.op != Op::variable) return nodes.leaf(leaf.op, leaf.type, leaf.payload);
      const auto held = scope_->assigned.find(low_half(leaf.payload));
      return held != scope_->assigned.end() ? held->second
                                            : ranges_.value_in(low_half(leaf.payload), nodes);
    });
  }

  std::string expression_of(NodeId id) const {
    const Simplifier& nodes = scope_->nodes;
    const Node& node = nodes.graph[id];
    if (node.op == Op::variable)
      return fmt::format("ops::from_bits<{}>({})", cuda_type(node.type),
                         get(low_half(node.payload)));
    if (node.is_input()) return std::string(name_of(node.op));
    const std::string code = cuda_expression(
        nodes.graph, id, [&](NodeId each) -> const Interval& { return nodes.values(each); });
    const bool truncates = node.op == Op::cast && is_real(nodes.graph.type(node.args[0])) &&
                           !is_real(node.type) && node.type != Type::boolean;
    return truncates ? fmt::format("RNGCOUNT_GPU_OR_CPU({}, truncated<{}>(n{}))", code,
                                   cuda_type(node.type), node.args[0])
                     : code;
  }

  // Declares the node, after whatever it needs, and gives its name.
  std::string name_for(NodeId root) {
    const Graph& graph = scope_->nodes.graph;
    std::vector<NodeId> missing;
    if (scope_->declared.insert(root).second) missing.push_back(root);
    for (std::size_t k = 0; k < missing.size(); ++k) {
      for (const NodeId operand : graph[missing[k]].operands()) {
        if (scope_->declared.insert(operand).second) missing.push_back(operand);
      }
    }
    std::ranges::sort(missing);
    for (const NodeId id : missing) {
      if (const auto word = only_word_of(graph[id])) {
        scope_->word_of[id] = *word;
      } else {
        for (const NodeId operand : graph[id].operands()) take_from_column(operand);
      }
      print("{} n{} = {};\n", cuda_type(graph.type(id)), id, expression_of(id));
    }
    take_from_column(root);
    return fmt::format("n{}", root);
  }

  // The drawn word from which a CPU could compute the node ahead, if there is one.
  std::optional<NodeId> only_word_of(const Node& node) const {
    const Graph& graph = scope_->nodes.graph;
    std::optional<NodeId> word;
    for (const NodeId operand : node.operands()) {
      if (graph[operand].op == Op::constant) continue;
      const auto known = scope_->word_of.find(operand);
      if (known == scope_->word_of.end() || word.value_or(known->second) != known->second)
        return std::nullopt;
      word = known->second;
    }
    return suits_columns(graph, node) ? word : std::nullopt;
  }

  // A CPU's compiler then drops the operations that gave the node its value.
  void take_from_column(NodeId id) {
    const auto word = scope_->word_of.find(id);
    if (word == scope_->word_of.end() || word->second == id) return;
    if (const auto column = columns_.column_for(scope_->nodes.graph, id))
      print("RNGCOUNT_ON_CPU(if constexpr (requires {{ {1}; }}) n{0} = {1};)\n", id,
            fmt::format("row{}.column{}", word->second, *column));
  }

  // Gives the register a value that no operator computes.
  void fetch(Register target, std::string_view code) {
    Simplifier& nodes = scope_->nodes;
    const Type type = routine_.registers[target];
    const NodeId id =
        nodes.leaf(Op::variable, type, routine_.registers.size() + nodes.graph.nodes().size());
    scope_->declared.insert(scope_->assigned[target] = id);
    print("{} n{} = {};\n", cuda_type(type), id, code);
  }

  void fail_if(std::string_view condition, u32 fault, std::string_view index = "0") {
    print(
        "if (__builtin_expect({}, 0)) {{ results.fault = {}; results.fault_index = {}; "
        "return true; }}\n",
        condition, fault + 1, index);
  }

  std::string address(const Statement& access) {
    const Object& object = routine_.objects[access.object];
    const std::string offset = name_for(value_of(access.a));
    if (object.is_local) return fmt::format("local{} + {}", access.object, offset);
    const auto [start, is_new] =
        starts_.try_emplace(access.object, round_up(walk_.memory.size(), 8));
    if (is_new) walk_.memory.resize(start->second);
    if (is_new) walk_.memory += object.bytes;
    return fmt::format("memory + {} + {}", start->second, offset);
  }

  void write_draw(const Statement& each) {
    const NodeId position = value_of(each.a);
    scope_->assigned[each.next] = scope_->nodes.with(Op::add, position, 1);
    if (in_order_) {
      fetch(each.target, "cursor.next()");
      const NodeId word = scope_->assigned[each.target];
      scope_->word_of[word] = word;
      return print("RNGCOUNT_ON_CPU(auto row{} = cursor.row();)\n", word);
    }
    const std::string at = fmt::format("{} - {}ul", name_for(position), stream_origin);
    fail_if(fmt::format("{} >= {}ul", at, stream_origin), each.fault);
    print("results.reach = ops::greatest(results.reach, {} + 1);\n", at);
    fetch(each.target,
          fmt::format("{}{})", is_large() ? "word_out_of_line(cursor, " : "cursor.at(", at));
  }

  void write_statement(const Statement& each) {
    const char* const unit = each.bytes == 1   ? "u8"
                             : each.bytes == 2 ? "unsigned short"
                             : each.bytes == 4 ? "u32"
                                               : "u64";
    switch (each.kind) {
      case assign: {
        const NodeId value = value_of(each.a);
        scope_->assigned[each.target] = value;
        return;
      }
      case load:
        return fetch(each.target,
                     fmt::format("read_{}<{}>({})",
                                 routine_.objects[each.object].is_local ? "local" : "table", unit,
                                 address(each)));
      case store: {
        const std::string value = name_for(value_of(each.b));
        return print("write_local<{}>({}, {});\n", unit, address(each), value);
      }
      case check: {
        const NodeId fails = value_of(each.a);
        if (scope_->nodes.graph.constant_value(fails) == Value(false)) return;
        const std::string index = name_for(value_of(each.b));
        return fail_if(name_for(fails), each.fault, index);
      }
      case step: return fail_if(fmt::format("++results.steps > {}", max_steps), each.fault);
      case draw: return write_draw(each);
    }
  }

  // A register that is held as a real keeps whichever NaN it is given.
  void store_registers(const Block& block) {
    std::string stores;
    for (auto [target, value] : scope_->assigned) {
      const Register k = target;
      if (std::ranges::none_of(block.next, [&](u32 next) { return live_[next][k]; })) continue;
      if (is_held_as_real(k)) value = scope_->nodes.as_real(value);
      stores += fmt::format("r{} = {};\n", k, name_for(value));
    }
    walk_.source += stores;
  }

  void write_block(u32 number) {
    const Block& block = routine_.blocks[number];
    scope_.emplace(Scope{});
    ranges_.enter(number);
    print("block{}: {{\n", number);
    for (const Statement& each : block.statements) write_statement(each);
    walk_.cost += block.statements.size();
    std::vector<u32> next = block.next;
    std::string condition;
    if (block.condition) {
      const NodeId holds = value_of(*block.condition);
      condition = name_for(holds);
      if (const auto known = scope_->nodes.graph.constant_value(holds))
        next = {next[known->bits != 0 ? 0 : 1]};
    }
    store_registers(block);
    for (std::size_t k = 0; k < next.size(); ++k) {
      ranges_.leave(next[k], scope_->assigned, scope_->nodes);
      if (k + 1 < next.size()) print("if ({}) ", condition);
      print("{{ {}goto block{}; }}\n",
            next[k] == pause_ && next[k] <= number ? "if (Pauses) return false; " : "", next[k]);
    }
    print("}}\n");
  }

  const Routine& routine_;
  const std::vector<Registers> live_;
  const Registers as_bits_;
  const bool in_order_;
  const std::optional<u32> pause_;
  std::map<u32, u64> starts_;  // of the objects in the walk's memory
  RegisterRanges ranges_{routine_, live_};
  WordColumns columns_;
  Walk walk_;

  // Each block is simplified with the ranges of its registers, and stores its registers only at its
  // end.
  struct Scope {
    Simplifier nodes{false};
    std::map<Register, NodeId> assigned;
    std::set<NodeId> declared;
    std::map<NodeId, NodeId> word_of;  // for the nodes that depend on one drawn word alone
  };
  std::optional<Scope> scope_;
};

}  // namespace

Walk walk_of(const Routine& routine) { return SourceWriter(routine).write(); }

}  // namespace rngcount::ptx
