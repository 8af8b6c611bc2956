#include <cstring>

#include "ptx/frame.hpp"
#include "support/error.hpp"
#include "support/symbols.hpp"
#include "support/text.hpp"

namespace rngcount::ptx {
namespace {

constexpr std::size_t most_statements = 200'000;
constexpr u64 largest_global = u64{1} << 28;

}  // namespace

Builder::Builder(const Module& its_module, const Bindings& its_bindings)
    : module(its_module), bindings(its_bindings) {
  for (u32 slot = 0; slot < static_cast<u32>(Slot::end); ++slot) {
    using enum Slot;
    const Slot kind{slot};
    const bool narrow = kind == float_flag || kind == double_flag || kind == cached_float ||
                        kind == where || kind == fault;
    new_register(narrow ? Type::u32 : Type::u64);
  }
  routine.blocks.resize(2);
}

Term Builder::value_of(Register source) {
  return {&routine.graph, routine.graph.leaf(Op::variable, routine.registers[source], source)};
}

Register Builder::new_register(Type type) {
  routine.registers.push_back(type);
  return static_cast<Register>(routine.registers.size() - 1);
}

void Builder::add(const Statement& statement) {
  if (++statements_ > most_statements) {
    throw UsageError(
        "with its calls inlined, the code has over {} instructions; ask about a part of it, or "
        "write its recursion as a loop",
        grouped(most_statements));
  }
  routine.blocks[block].statements.push_back(statement);
}

void Builder::assign(Register target, Term value, bool is_real) {
  add({.target = target, .a = value.to(routine.registers[target]).id, .is_real = is_real});
}

void Builder::check(Term condition, const std::string& what) {
  add({.kind = Statement::Kind::check,
       .a = condition.id,
       .b = constant(i64{0}).id,
       .fault = routine.add_fault(what)});
}

Term Builder::keep(Term value) {
  const Term bits = held(value);
  const Register copy = new_register(bits.type());
  assign(copy, bits);
  return value_in(value_of(copy), value.type());
}

u32 Builder::new_block() {
  routine.blocks.emplace_back();
  return static_cast<u32>(routine.blocks.size() - 1);
}

void Builder::jump(u32 target, u32 then) {
  routine.blocks[std::exchange(block, then)].next = {target};
}

void Builder::branch(Term condition, u32 target, u32 otherwise) {
  routine.blocks[block].condition = condition.id;
  routine.blocks[std::exchange(block, otherwise)].next = {target, otherwise};
}

u64 Builder::new_object(Object object) {
  routine.objects.push_back(std::move(object));
  return ptx::address_of(static_cast<u32>(routine.objects.size() - 1));
}

u64 Builder::address_of(const Variable& global, const std::string& place) {
  if (const auto known = globals_.find(global.name); known != globals_.end()) return known->second;
  const std::string name = own_name(global);
  for (std::size_t k = 0; k < tables.size(); ++k) {
    if (!fills(*bindings.tables[k], global)) continue;
    const Table& table = *bindings.tables[k];
    for (const auto& known : routine.filled_variables) {
      if (!fills(table, module.globals.at(known.first))) continue;
      throw UsageError("{}: --table {} could fill either {} or {}; rename one of them", place, name,
                       demangled(known.first), demangled(global.name));
    }
    const auto found = bindings.declarations.find(global.name);
    const Declaration declared =
        found != bindings.declarations.end() ? found->second : Declaration{};
    std::string bytes = bytes_in(global, declared, table, place);
    const u64 size = bytes.size() / table.entries.size();
    const bool is_narrowed = size != routine.objects[object_at(tables[k])].element_size;
    const u64 address = is_narrowed ? new_object({name, std::move(bytes), false, size}) : tables[k];
    filled[low_half(object_at(address))] = table.type;
    routine.filled_variables[global.name] = low_half(object_at(address));
    return globals_[global.name] = address;
  }
  const std::vector<Operand> values = initial_values(global);
  const u64 size = std::max<u64>(global.type.width / 8, 1);
  // No host fills a variable that the compiler has made, so that holds zeros.
  const bool is_unset = values.empty() && global.name.find('$') == global.name.npos;
  const u64 bytes = is_unset ? 0 : std::max(global.size, size * values.size());
  if (bytes > largest_global)
    throw UsageError("{}: {} is larger than 256 MiB; give it as a --table", place, name);
  const auto object = static_cast<u32>(routine.objects.size());
  const u64 address = globals_[global.name] = new_object({name, std::string(bytes, '\0')});
  if (is_unset) unset.push_back(object);
  for (std::size_t k = 0; k < values.size(); ++k) {
    u64 bits = values[k].number;
    if (values[k].kind == Operand::Kind::real && size == 4)
      bits = converted({Type::f64, bits}, Type::f32).bits;
    // The address of a function is left null, since nothing may call through it.
    if (const auto other = module.globals.find(values[k].name); other != module.globals.end())
      bits = address_of(other->second, place) + values[k].offset;
    std::memcpy(&routine.objects[object].bytes[k * size], &bits, size);
  }
  return address;
}

}  // namespace rngcount::ptx
