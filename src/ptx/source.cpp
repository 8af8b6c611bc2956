#include "ptx/source.hpp"

#include <fmt/format.h>

#include "graph/cuda_source.hpp"
#include "graph/ops.hpp"
#include "ptx/dataflow.hpp"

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
        as_bits_(registers_read_as_bits(routine)),
        in_order_(draws_in_order(routine)) {}

  Walk write() && {
    print("struct Code {{\nstatic constexpr bool in_order = {};\ntemplate <class Words>\n",
          in_order_);
    print(
        "RNGCOUNT_SHARED static void sample(Bookmark& mark, Words& cursor, const u8* memory, i64 "
        "index, "
        "i64 thread, SampleResults& results) {{\n");
    for (Register k = 0; k < routine_.registers.size(); ++k) print("{} r{} = 0;\n", held_as(k), k);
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
    print("}}\n}};\n");
    return std::move(walk_);
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(walk_.source), format, std::forward<Args>(args)...);
  }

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

  // Declares the nodes of the expressions. The bits of a NaN that nothing reads are left as they
  // are.
  void declare(const std::vector<NodeId>& roots, bool keeps_nans = false) {
    std::vector<NodeId> declared;
    for (const NodeId root : roots) {
      routine_.for_each_node(root, [&](NodeId id) {
        if (std::ranges::count(declared, id) != 0) return;
        declared.push_back(id);
        const Node& node = routine_.graph[id];
        const bool gives_bits = node.op == Op::float_as_uint || node.op == Op::double_as_long;
        const bool is_result = id == root || (routine_.graph[root].op == Op::cast &&
                                              id == routine_.graph[root].args[0]);
        print("const {} n{} = {};\n", cuda_type(node.type), id,
              node.op == Op::variable ? get(low_half(node.payload))
              : node.is_input()       ? std::string(name_of(node.op))
              : gives_bits && is_result && keeps_nans
                  ? fmt::format("ops::bits_of(n{})", node.args[0])
                  : cuda_expression(routine_.graph, id));
      });
    }
  }

  void fail_if(std::string_view condition, u32 fault, std::string_view index = "0") {
    print(
        "if (__builtin_expect({}, 0)) {{ results.fault = {}; results.fault_index = {}; return; "
        "}}\n",
        condition, fault + 1, index);
  }

  std::string address(const Statement& access) {
    const Object& object = routine_.objects[access.object];
    if (object.is_local) return fmt::format("local{} + n{}", access.object, access.a);
    const auto [start, is_new] =
        starts_.try_emplace(access.object, round_up(walk_.memory.size(), 8));
    if (is_new) walk_.memory.resize(start->second);
    if (is_new) walk_.memory += object.bytes;
    return fmt::format("memory + {} + n{}", start->second, access.a);
  }

  void write_statement(const Statement& each) {
    declare(each.expressions(), each.kind == assign && is_held_as_real(each.target));
    const char* const unit = each.bytes == 1   ? "u8"
                             : each.bytes == 2 ? "unsigned short"
                             : each.bytes == 4 ? "u32"
                                               : "u64";
    switch (each.kind) {
      case assign: return set(each.target, fmt::format("n{}", each.a));
      case load:
        return set(each.target,
                   fmt::format("read_{}<{}>({})",
                               routine_.objects[each.object].is_local ? "local" : "table", unit,
                               address(each)));
      case store: return print("write_local<{}>({}, n{});\n", unit, address(each), each.b);
      case check:
        return fail_if(fmt::format("n{}", each.a), each.fault, fmt::format("n{}", each.b));
      case step: return fail_if(fmt::format("++results.steps > {}", max_steps), each.fault);
      case draw:
        set(each.next, fmt::format("n{} + 1", each.a));
        if (in_order_) return set(each.target, "cursor.next()");
        print("const u64 position = n{} - {}ul;\n", each.a, stream_origin);
        fail_if(fmt::format("position >= {}ul", stream_origin), each.fault);
        print("results.reach = ops::greatest(results.reach, position + 1);\n");
        return set(each.target, "cursor.at(position)");
    }
  }

  void write_block(u32 number) {
    const Block& block = routine_.blocks[number];
    print("block{}:;\n", number);
    for (const Statement& each : block.statements) {
      print("{{\n");
      write_statement(each);
      print("}}\n");
    }
    walk_.cost += block.statements.size();
    if (block.condition) {
      print("{{\n");
      declare({*block.condition});
      print("if (n{}) goto block{};\n}}\n", *block.condition, block.next[0]);
    }
    if (!block.next.empty()) print("goto block{};\n", block.next.back());
  }

  const Routine& routine_;
  const Registers as_bits_;
  const bool in_order_;
  std::map<u32, u64> starts_;  // of the objects in the walk's memory
  Walk walk_;
};

}  // namespace

Walk walk_of(const Routine& routine) { return SourceWriter(routine).write(); }

}  // namespace rngcount::ptx
