// Reading and writing the operands of an instruction.
#include "ptx/frame.hpp"

#include <set>

#include "support/error.hpp"
#include "support/printable.hpp"

namespace rngcount::ptx {
namespace {

using enum ScalarType::Kind;

// As on a GPU.
constexpr u64 largest_local = 512 << 10;

bool is_stack_pointer(const Operand& operand) {
  return operand.name == "%SP" || operand.name == "%SPL";
}
bool is_stack(const Variable& variable) { return variable.name.starts_with("__local_depot"); }

// nvcc puts all the local arrays of a function into one variable, and takes the address of each as
// the stack pointer plus its offset.
std::set<u64> array_offsets(const Function& function) {
  std::set<u64> offsets{0};
  for (const Instruction& each : function.body) {
    if (each.opcode() == "add" && each.operands.size() == 3 && is_stack_pointer(each.operands[1]) &&
        each.operands[2].kind == Operand::Kind::integer)
      offsets.insert(each.operands[2].number);
  }
  return offsets;
}

}  // namespace

Term extended(Term value, ScalarType type) {
  value = value.to(integer_type(type.width, type.is_signed()));
  if (type.width >= 32) return value;
  const u32 spare = 32 - type.width;
  return type.is_signed() ? value << spare >> spare : value & (~0U >> spare);
}

Term bits_of(Term value, ScalarType type) {
  if (type.width == 64) return apply(Op::double_as_long, value).to(Type::u64);
  if (type.width == 32) return apply(Op::float_as_uint, value);
  return type.kind == bfloat ? apply(Op::float_as_uint, value) >> 16
                             : apply(Op::float_as_half, value);
}

Term real_of(Term bits, ScalarType type) {
  if (type.width == 64) return apply(Op::long_as_double, bits.to(Type::i64));
  bits = bits.to(Type::u32);
  if (type.width == 32) return apply(Op::uint_as_float, bits);
  return type.kind == bfloat ? apply(Op::uint_as_float, bits << 16)
                             : apply(Op::half_as_float, bits);
}

Term held(Term value) {
  if (is_real(value.type())) return bits_of(value, {real, width_of(value.type())});
  return value.type() == Type::boolean ? value
                                       : value.to(integer_type(width_of(value.type()), false));
}

Term value_in(Term bits, Type type) {
  return is_real(type) ? real_of(bits, {real, width_of(type)}) : bits.to(type);
}

Frame::Frame(Builder& its_builder, const Function& its_function, const Frame* its_caller)
    : builder(its_builder),
      function(its_function),
      caller(its_caller),
      carry(builder.new_register(Type::boolean)),
      fused(builder.bindings.fusing == Fusing::as_assembled ? contractions(function)
                                                            : decltype(fused){}) {}

void Frame::start(std::size_t at) {
  instruction = &function.body[position = at];
  known_modifiers_ = 1;
  if (instruction->words.size() > 32) refuse_unknown();
}

bool Frame::has(std::string_view modifier) {
  const auto& words = instruction->words;
  const auto found = std::find(words.begin() + 1, words.end(), modifier);
  known_modifiers_ |= u64{1} << (found - words.begin());
  return found != words.end();
}

void Frame::finish() const {
  for (std::size_t k = 0; k < instruction->words.size(); ++k) {
    if ((known_modifiers_ >> k & 1) == 0 && !scalar_type(instruction->words[k])) refuse_unknown();
  }
}

ScalarType Frame::type(std::size_t k) const {
  const std::vector<ScalarType> types = instruction->types();
  if (k >= types.size()) refuse_unknown();
  return types[k];
}

const Operand& Frame::operand(std::size_t k) const {
  if (k >= instruction->operands.size()) refuse_unknown();
  return instruction->operands[k];
}

Register Frame::register_of(const Operand& variable) {
  if (variable.kind != Operand::Kind::variable) refuse_unknown();
  const Variable& declared = function.variables[variable.number];
  if (declared.space != "reg" || declared.size > declared.type.width / 8) refuse_unknown();
  const auto [known, is_new] = registers_.try_emplace(variable.number);
  if (is_new) {
    known->second = builder.new_register(
        declared.type.kind == predicate ? Type::boolean : integer_type(declared.type.width, false));
  }
  return known->second;
}

u64 Frame::address(std::size_t variable, u64 offset) {
  const Variable& declared = function.variables[variable];
  if (declared.space == "shared") refuse_shared();
  if (declared.space != "local" && declared.space != "param")
    return builder.address_of(declared, place()) + offset;
  if (declared.size > largest_local)
    refuse("over 512 KiB of local memory", "make the arrays smaller");
  std::map<u64, u64>& parts = addresses_[variable];
  if (parts.empty()) {
    u64 end = declared.size;
    const std::set<u64> offsets = is_stack(declared) ? array_offsets(function) : std::set<u64>{0};
    for (auto start = offsets.rbegin(); start != offsets.rend(); ++start) {
      if (*start >= end && *start != 0) continue;
      parts[*start] = builder.new_object({"a local array", std::string(end - *start, '\0'), true});
      end = *start;
    }
  }
  const auto& [start, base] = *std::prev(parts.upper_bound(offset));
  return base + (offset - start);
}

std::optional<Term> Frame::stack_address(const Operand& base, u64 offset) {
  const auto stack = std::ranges::find_if(function.variables, is_stack);
  if (!is_stack_pointer(base) || stack == function.variables.end()) return std::nullopt;
  return builder.constant(
      address(static_cast<std::size_t>(stack - function.variables.begin()), offset));
}

// A global variable, or a special register.
Term Frame::named(const Operand& source) {
  const std::string_view name = source.name;
  if (const auto global = builder.module.globals.find(name);
      global != builder.module.globals.end()) {
    if (global->second.space == "shared") refuse_shared();
    return builder.constant(builder.address_of(global->second, place()) + source.offset);
  }
  if (builder.module.functions.contains(name)) return builder.constant(u64{0});
  if (name == "WARP_SZ") return builder.constant(32U);
  const u64 threads = builder.bindings.threads, blocks = builder.bindings.blocks;
  const Term thread{&builder.routine.graph, builder.routine.graph.leaf(Op::thread, Type::i64)};
  const Term within = threads == 1 ? thread.like(0) : apply(Op::remainder, thread, threads);
  const std::pair<std::string_view, Term> vectors[] = {
      {"%tid.", within},
      {"%ctaid.", blocks == 1 ? thread.like(0) : thread / threads},
      {"%ntid.", thread.like(threads)},
      {"%nctaid.", thread.like(blocks)}};
  builder.routine.reads_grid = true;
  if (name == "%laneid") return within & 31;
  for (const auto& [prefix, along_x] : vectors) {
    if (name.starts_with(prefix))
      return name.ends_with('x') ? along_x : thread.like(prefix[1] == 'n' ? 1 : 0);
  }
  refuse(fmt::format("'{}'", printable(name)), "pass its value in as a --param");
}

Term Frame::bits(const Operand& source, ScalarType as) {
  using enum Operand::Kind;
  const Type real_type = as.width == 64 ? Type::f64 : Type::f32;
  switch (source.kind) {
    case integer:
      return builder.constant(as.is_float() && as.width >= 32 && as.lanes == 1
                                  ? converted(Value(Type::i64, source.number), real_type).bits
                                  : source.number);
    case Operand::Kind::real:
      return builder.constant(
          as.width == 64 ? source.number : converted({Type::f64, source.number}, real_type).bits);
    case real_bits:
      return builder.constant(
          as.width != 64 ? source.number : converted({Type::f32, source.number}, real_type).bits);
    case name: return named(source);
    case variable:
      if (function.variables[source.number].space != "reg")
        return builder.constant(this->address(source.number, source.offset));
      if (source.offset != 0)
        return builder.value_of(register_of(source)).to(Type::u64) + source.offset;
      return builder.value_of(register_of(source));
    default: refuse_unknown();
  }
}

Term Frame::read(const Operand& source, ScalarType as, u32 lane) {
  Term value = bits(source, as);
  if (as.kind == predicate)
    return source.negated ? !value.to(Type::boolean) : value.to(Type::boolean);
  if (as.lanes == 2)
    return real_of(lane == 0 ? value.to(Type::u32) & 0xffff : value.to(Type::u32) >> 16, as.lane());
  if (as.is_float()) return real_of(value, as);
  // A narrow register is kept extended with zeros.
  const bool fits = source.kind == Operand::Kind::variable && !as.is_signed() &&
                    function.variables[source.number].type.width == as.width;
  return fits ? value.to(integer_type(as.width, false)) : extended(value, as);
}

void Frame::write(const Operand& target, Term value, ScalarType as) {
  if (target.name == "_") return;
  const Register into = register_of(target);
  if (is_real(value.type())) {
    value = bits_of(value, as);
  } else if (const ScalarType own = function.variables[target.number].type; as.kind != predicate) {
    const bool fits =
        as == own.as_bits() && value.type() == Type::u32 && (is("mov") || is("selp") || is("ld"));
    if (!fits) value = extended(own.width > as.width ? extended(value, as) : value, own.as_bits());
  }
  builder.assign(into, value, (is("mov") || is("selp")) && type().is_float() && type().width >= 32);
}

std::string Frame::place() const {
  const Module& module = builder.module;
  const auto text = [&](const Module::Place& at) {
    const auto file = module.files.find(at.file);
    return fmt::format("{}:{}", printable(file != module.files.end() ? file->second : "?"),
                       at.line);
  };
  for (const Frame* frame = this; frame != nullptr; frame = frame->caller) {
    for (std::optional at = frame->instruction->place; at; at = module.places[*at].inlined_at) {
      if (std::string found = text(module.places[*at]); !found.starts_with('<')) return found;
    }
  }
  return text(module.places[instruction->place]);
}

void Frame::refuse(std::string_view what, std::string_view remedy) const {
  throw UsageError("{}: one thread's stream cannot model {}; {}", place(), what, remedy);
}

void Frame::refuse_shared() const {
  refuse("shared memory", "keep the data in a local array or a --table");
}

void Frame::refuse_unknown() const {
  throw UsageError(
      "{}: the PTX instruction '{}' is unknown here, or has unknown operands; write that line "
      "without it",
      place(), printable(instruction->spelling()));
}

}  // namespace rngcount::ptx
