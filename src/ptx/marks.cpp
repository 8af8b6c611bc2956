// The instructions of our own that library/curand_marks.cuh puts into the PTX.
#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

Type graph_type(ScalarType type) {
  if (type.is_float()) return type.width == 64 ? Type::f64 : Type::f32;
  return type.width == 16 ? Type::boolean : integer_type(type.width, type.is_signed());
}

u32 number_below(Frame& at, std::size_t operand, std::size_t end) {
  if (at.operand(operand).kind != Operand::Kind::integer || at.operand(operand).number >= end)
    at.refuse_unknown();
  return low_half(at.operand(operand).number);
}

void draw(Frame& at) {
  Builder& builder = at.builder;
  const Statement statement{
      .kind = Statement::Kind::draw,
      .target = builder.new_register(Type::u32),
      .a = at.read(2, pointer).id,
      .fault = builder.routine.add_fault(
          at.place() +
          " draws from a state that does not come from `state`; pass &state, or a copy of it"),
      .next = builder.new_register(Type::u64)};
  builder.add(statement);
  at.write(builder.value_of(statement.target), {});
  at.write(at.operand(1), builder.value_of(statement.next), pointer);
}

}  // namespace

bool translate_mark(Frame& at) {
  if (!at.is("rngcount")) return false;
  if (at.has("init"))
    at.refuse(
        "a curand_init inside the question",
        "draw from `state`, and say how it starts with --seed, --subsequence, --offset or --init");
  if (at.has("skip_sequence"))
    at.refuse("a skip to another subsequence",
              "say where `state` starts with --subsequence or --init");
  if (at.has("draw")) {
    draw(at);
    return true;
  }
  Builder& builder = at.builder;
  Graph& graph = builder.routine.graph;
  const ScalarType type = at.type();
  constexpr auto slots = static_cast<std::size_t>(Slot::end);
  if (type.lanes != 1 || type.width < 16 || (type.is_float() && type.width < 32))
    at.refuse_unknown();
  if (at.has("get")) {
    at.write(builder.value_of(number_below(at, 1, slots)), type.as_bits());
  } else if (at.has("set")) {
    const u32 slot = number_below(at, 0, slots);
    builder.assign(slot, at.read(1, type.as_bits()));
    if (Slot{slot} >= Slot::where) builder.routine.results[Slot{slot}] = graph_type(type);
  } else if (at.has("index") || at.has("thread")) {
    at.write({&graph, graph.leaf(at.has("index") ? Op::index : Op::thread, Type::i64)},
             type.as_bits());
  } else if (at.has("input")) {
    at.write({&graph, graph.leaf(Op::draw, graph_type(type), number_below(at, 1, slots))}, type);
  } else if (at.has("parameter")) {
    const std::vector<Value>& values = builder.bindings.parameters;
    at.write(builder.constant(values[number_below(at, 1, values.size())].bits), type);
  } else if (at.has("table")) {
    at.write(builder.constant(builder.tables[number_below(at, 1, builder.tables.size())]), type);
  } else if (at.has("pin") && type.is_float()) {
    at.write(apply(Op::pin, at.read(1, type)), type);
  } else {
    return false;
  }
  return true;
}

}  // namespace rngcount::ptx
