// PTX gives the size of a parameter, but often not its type. That comes from a C++ name where there
// is one, and else from the instructions that use it.
#include "ptx/callable.hpp"

#include <fmt/ranges.h>

#include "ptx/executor.hpp"
#include "ptx/frame.hpp"
#include "support/ascii.hpp"
#include "support/printable.hpp"
#include "support/symbols.hpp"

namespace rngcount::ptx {
namespace {

using enum Statement::Kind;

// "gumbel", for "float noise::gumbel<float>(float)".
std::string bare_name(std::string_view symbol) {
  std::string full = demangled(symbol);
  full.resize(std::min(full.find_first_of("<("), full.size()));
  return full.substr(full.find_last_of(": ") + 1);
}

// The types that a C++ name gives its parameters, or what they point to, as far as they are
// scalars.
std::vector<std::optional<Type>> declared_types(std::string_view symbol) {
  constexpr std::pair<std::string_view, Type> spellings[] = {
      {"unsigned long", Type::u64}, {"unsigned", Type::u32}, {"long", Type::i64},
      {"int", Type::i32},           {"float", Type::f32},    {"double", Type::f64},
      {"bool", Type::boolean}};
  const std::string full = demangled(symbol);
  std::vector<std::optional<Type>> types;
  for (std::size_t at = full.rfind('('); at < full.size(); at = full.find(',', at + 1)) {
    const std::string_view rest = trimmed(std::string_view(full).substr(at + 1));
    const auto* const known = std::ranges::find_if(spellings, [&](const auto& each) {
      return rest.starts_with(each.first) &&
             rest.find_first_of(" *,)", each.first.size()) == each.first.size();
    });
    types.push_back(known != std::end(spellings) ? std::optional(known->second) : std::nullopt);
  }
  return types;
}

class Signature {
 public:
  Signature(const Module& module, const Function& function)
      : function_(function),
        routine_(translate(module, function, {Fusing::open_in_ptx})),
        declared_(declared_types(function.name)) {}

  Callable callable() && {
    const u32 result = result_object();
    const Statement stored = *first_access(store, result);
    Callable made;
    std::vector<Statement> arguments;
    for (auto k = static_cast<u32>(function_.results);
         k < (function_.is_kernel ? result : function_.results + function_.parameters); ++k) {
      const auto [type, is_certain] = made.parameters.emplace_back(parameter(k));
      const Term argument{&routine_.graph,
                          routine_.graph.leaf(Op::draw, type, made.parameters.size() - 1)};
      const Term bits = type == Type::boolean ? argument.to(Type::u32) : held(argument);
      arguments.push_back(
          {.kind = store, .a = zero(), .b = bits.id, .object = k, .bytes = width_of(type) / 8});
    }
    // A block of its own, since the first may be the head of a loop.
    for (Block& block : routine_.blocks) {
      for (u32& next : block.next) ++next;
      block.loop_end += block.loop_end != 0 ? 1 : 0;
    }
    routine_.blocks.insert(routine_.blocks.begin(), {arguments, {}, {1}});

    const std::optional<Type> declared = function_.is_kernel ? declared_type(result) : std::nullopt;
    made.is_sign_known = declared.has_value();
    const Type type = declared.value_or(stored.is_real || comes_from_real(stored.b)
                                            ? (stored.bytes == 8 ? Type::f64 : Type::f32)
                                            : integer_type(8 * stored.bytes, true));
    const Register bits = static_cast<Register>(routine_.registers.size());
    routine_.registers.push_back(integer_type(8 * stored.bytes, false));
    const NodeId value = routine_.graph.cast(
        routine_.graph.leaf(Op::variable, routine_.registers[bits], bits), Type::u64);
    routine_.blocks.back().statements = {
        {.kind = load, .target = bits, .a = zero(), .object = result, .bytes = stored.bytes},
        {.kind = assign, .target = number_of(Slot::value), .a = value}};
    routine_.blocks.back().next = {static_cast<u32>(routine_.blocks.size())};
    routine_.blocks.emplace_back();
    routine_.results = {{Slot::value, type}};
    made.body = unrolled();
    return made;
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw UsageError("--ptx: {} {}", printable(demangled(function_.name)), why);
  }

  NodeId zero() { return routine_.graph.constant(u64{0}); }

  const Statement* first_statement(const auto& is_meant) const {
    for (const Block& block : routine_.blocks) {
      if (const auto found = std::ranges::find_if(block.statements, is_meant);
          found != block.statements.end())
        return &*found;
    }
    return nullptr;
  }

  const Statement* first_access(Statement::Kind kind, std::size_t object) const {
    return first_statement(
        [&](const Statement& each) { return each.kind == kind && each.object == object; });
  }

  std::optional<Type> declared_type(std::size_t object) const {
    return object - function_.results < declared_.size() ? declared_[object - function_.results]
                                                         : std::nullopt;
  }

  u32 result_object() const {
    const std::size_t count = function_.results + function_.parameters;
    u32 result = 0;
    while (function_.is_kernel && result < count && first_access(store, result) == nullptr)
      ++result;
    const Statement* const stored =
        result < count && (function_.is_kernel || function_.results == 1)
            ? first_access(store, result)
            : nullptr;
    if (stored == nullptr)
      refuse(
          "gives no result; a function must return one, and a kernel must store one through a "
          "pointer");
    for (std::size_t k = 0; k < count; ++k) {
      const Variable& variable = function_.variables[k];
      // The object of a kernel's parameter is followed, `count` later, by that of the pointer
      // itself.
      const bool is_number = function_.is_kernel && k != result &&
                             first_access(load, count + k) != nullptr &&
                             first_access(load, k) == nullptr;
      if (variable.is_array || is_number || stored->bytes < 4 ||
          (k > result && function_.is_kernel && first_access(load, k) != nullptr))
        refuse(
            "does not take and give scalars of 32 or 64 bits; a kernel's parameters must be "
            "pointers to its inputs, and then one to its result");
    }
    return result;
  }

  // The registers to which a value is only copied, the first included.
  Registers copies_of(Register first) const {
    Registers copies(routine_.registers.size());
    for (std::size_t before = (copies.set(first), 0);
         std::exchange(before, copies.count()) != copies.count();) {
      first_statement([&](const Statement& each) {
        if (each.kind == assign && is_copy(each.a, copies)) copies.set(each.target);
        return false;
      });
    }
    return copies;
  }

  bool is_copy(NodeId id, const Registers& copies) const {
    const Node& node = routine_.graph[id];
    if (node.op == Op::cast && size_of(node.type) == size_of(routine_.graph.type(node.args[0])) &&
        !is_real(node.type))
      return is_copy(node.args[0], copies);
    return node.op == Op::select ? is_copy(node.args[1], copies) || is_copy(node.args[2], copies)
                                 : node.op == Op::variable && copies[node.payload];
  }

  bool comes_from_real(NodeId stored) const {
    // A function that has registers for reals returns a real from one of them.
    const auto is_real = [](const Variable& each) { return each.type.is_float(); };
    if (!function_.is_kernel && std::ranges::any_of(function_.variables, is_real)) return false;
    return first_statement([&](const Statement& each) {
             const Node& node = routine_.graph[each.a];
             const Op op = node.op == Op::cast ? routine_.graph[node.args[0]].op : node.op;
             return each.kind == assign && (each.is_real || is_real_as_bits(op)) &&
                    is_copy(stored, copies_of(each.target));
           }) != nullptr;
  }

  Callable::Parameter parameter(u32 object) const {
    const Statement* const loaded = first_access(load, object);
    const u32 width = loaded != nullptr && function_.is_kernel
                          ? 8 * loaded->bytes
                          : function_.variables[object].type.width;
    // C++ converts the argument of a function, but not what a kernel's pointer points to.
    if (const auto declared = declared_type(object)) return {*declared, !function_.is_kernel};
    if (width < 32 || !declared_.empty())
      refuse(
          "takes something other than an int, a long, a float or a double; wrap it in a function "
          "that does not, or use --include");
    const Registers copies =
        loaded != nullptr ? copies_of(loaded->target) : Registers(routine_.registers.size());
    const bool is_read_as_real = loaded == nullptr || loaded->is_real ||
                                 std::ranges::any_of(routine_.graph.nodes(), [&](const Node& node) {
                                   return is_bits_as_real(node.op) && is_copy(node.args[0], copies);
                                 });
    if (!is_read_as_real) return {integer_type(width, true), false};
    return {width == 64 ? Type::f64 : Type::f32, loaded == nullptr || loaded->is_real};
  }

  Program unrolled() const {
    const std::vector<Registers> live = live_registers(routine_);
    try {
      Executor executor(routine_, live, {{}, true});
      Program body = executor.run_sample();
      body.set_roots(body.graph.import(executor.nodes.graph, body.roots()));
      const auto is_stray = [](const Node& node) { return node.is_input() && node.op != Op::draw; };
      if (std::ranges::any_of(body.graph.nodes(), is_stray) || executor.words != 0 ||
          (routine_.reads_grid && !function_.is_kernel))
        refuse("reads more than its arguments");
      return body;
    } catch (const TooLarge&) {
      refuse("has loops that do not unroll into one expression; use --include on its source");
    }
  }

  const Function& function_;
  Routine routine_;
  std::vector<std::optional<Type>> declared_;
};

}  // namespace

std::optional<Callable> find_callable(std::span<const Module> modules, std::string_view name) {
  std::vector<std::pair<const Module*, const Function*>> found;
  std::vector<std::string> symbols;
  for (const Module& module : modules) {
    for (const auto& [symbol, function] : module.functions) {
      if (!function.has_body || (symbol != name && bare_name(symbol) != name)) continue;
      found.emplace_back(&module, &function);
      symbols.push_back(printable(symbol));
    }
  }
  if (std::set(symbols.begin(), symbols.end()).size() < symbols.size())
    throw UsageError("--ptx: several files define {}; give only one of them", name);
  if (found.size() > 1)
    throw UsageError("--ptx: several functions are named {}; call one by its symbol: {}", name,
                     fmt::join(symbols, ", "));
  if (found.empty()) return std::nullopt;
  return Signature(*found[0].first, *found[0].second).callable();
}

}  // namespace rngcount::ptx
