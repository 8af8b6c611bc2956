// The instructions that only move bits: between registers, and to and from memory.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

ScalarType part_of(Frame& at, ScalarType whole, const Operand& list) {
  const std::size_t parts = list.items.size();
  if ((parts != 2 && parts != 4) || whole.width / parts < 8) at.refuse_unknown();
  return {ScalarType::Kind::bits, whole.width / static_cast<u32>(parts)};
}

void move(Frame& at) {
  const ScalarType type = at.type().as_bits();
  const Operand &target = at.operand(0), &source = at.operand(1);
  if (source.kind == Operand::Kind::list) {
    const ScalarType part = part_of(at, type, source);
    Term all = at.read(source.items[0], part).to(integer_type(type.width, false));
    for (u32 k = 1; k < source.items.size(); ++k)
      all = all | all.like(at.read(source.items[k], part)) << k * part.width;
    at.write(all, type);
  } else if (target.kind == Operand::Kind::list) {
    const ScalarType part = part_of(at, type, target);
    const Term all = at.builder.keep(at.read(source, type));
    for (u32 k = 0; k < target.items.size(); ++k)
      at.write(target.items[k], extended(all >> k * part.width, part), part);
  } else {
    at.write(at.read(source, type), type);
  }
}

Term address_in(Frame& at, const Operand& brackets) {
  if (brackets.kind != Operand::Kind::address || brackets.items.size() != 1) at.refuse_unknown();
  const Operand& inside = brackets.items[0];
  const std::optional<Term> on_stack = at.stack_address(inside, inside.offset);
  return on_stack ? *on_stack : at.read(inside, pointer);
}

// These say where an object lies and how to cache it, which changes no value.
void ignore_spaces(Frame& at) {
  for (const std::string_view each : at.instruction->words) {
    if (each.starts_with("L1::") || each.starts_with("L2::") || each.starts_with("param::"))
      at.has(each);
  }
  for (const char* const each : {"global", "local", "const", "param", "nc", "volatile", "weak",
                                 "ca", "cg", "cs", "cv", "lu", "wb", "wt"})
    at.has(each);
}

void access_memory(Frame& at, bool loads) {
  ignore_spaces(at);
  const ScalarType declared = at.type(),
                   type = declared.is_signed() ? declared : declared.as_bits();
  const Operand& data = at.operand(loads ? 0 : 1);
  const std::vector<Operand> items =
      data.kind == Operand::Kind::list ? data.items : std::vector{data};
  if (items.size() != (at.has("v2") ? 2 : at.has("v4") ? 4 : 1) || type.width < 8)
    at.refuse_unknown();
  Builder& builder = at.builder;
  Term address = address_in(at, at.operand(loads ? 1 : 0));
  if (items.size() > 1) address = builder.keep(address);
  builder.places.push_back(at.place());
  for (u32 k = 0; k < items.size(); ++k) {
    const bool holds_real = items[k].kind == Operand::Kind::variable &&
                            at.function.variables[items[k].number].type.is_float();
    Statement access{.kind = loads ? Statement::Kind::load : Statement::Kind::store,
                     .a = (address + k * type.width / 8).id,
                     .bytes = type.width / 8,
                     .fault = static_cast<u32>(builder.places.size() - 1),
                     .is_real = declared.is_float() || holds_real};
    if (items[k].name == "_") continue;
    if (loads) access.target = builder.new_register(integer_type(type.width, false));
    if (!loads) access.b = at.read(items[k], type.as_bits()).id;
    builder.add(access);
    if (loads) at.write(items[k], builder.value_of(access.target), type);
  }
}

}  // namespace

bool translate_move(Frame& at) {
  if (at.is("mov")) {
    move(at);
  } else if (at.is("selp")) {
    const ScalarType type = at.type().as_bits();
    at.write(select(at.read(3, truth), at.read(1, type), at.read(2, type)), type);
  } else if (at.is("cvta")) {
    // An object has the same address in every space.
    ignore_spaces(at);
    at.has("to");
    at.write(at.read(1, pointer), pointer);
  } else if (at.is("ld") || at.is("ldu") || at.is("st")) {
    access_memory(at, !at.is("st"));
  } else if (const auto array = at.is("add") && at.operand(2).kind == Operand::Kind::integer
                                    ? at.stack_address(at.operand(1), at.operand(2).number)
                                    : std::nullopt) {
    at.write(*array, pointer);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
