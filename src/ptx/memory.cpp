// Finds the objects that each address may lie in, by following every address from where it is
// taken, through registers and memory, without regard to order.
#include <cstring>
#include <set>

#include "ptx/frame.hpp"
#include "support/error.hpp"
#include "support/printable.hpp"

namespace rngcount::ptx {
namespace {

using Objects = std::set<u32>;
using enum Statement::Kind;

class Pointers {
 public:
  explicit Pointers(const Routine& routine)
      : routine_(routine),
        in_registers_(routine.registers.size()),
        in_objects_(routine.objects.size()) {
    for (std::size_t k = 0; k < routine.objects.size(); ++k) {
      const Object& object = routine.objects[k];
      for (std::size_t at = 0; object.element_size == 0 && at + 8 <= object.bytes.size(); at += 8) {
        u64 bits = 0;
        std::memcpy(&bits, &object.bytes[at], 8);
        add_address(bits, in_objects_[k]);
      }
    }
    while (std::exchange(grew_, false)) {
      for (const Block& block : routine.blocks)
        std::ranges::for_each(block.statements, [&](const Statement& each) { follow(each); });
    }
  }

  Objects of(NodeId expression) const {
    Objects found;
    if (routine_.graph.type(expression) == Type::boolean) return found;
    routine_.for_each_node(expression, [&](NodeId id) {
      const Node& node = routine_.graph[id];
      if (node.op == Op::constant && !is_real(node.type)) add_address(node.payload, found);
      if (node.op == Op::variable)
        found.insert(in_registers_[node.payload].begin(), in_registers_[node.payload].end());
    });
    return found;
  }

 private:
  void add_address(u64 bits, Objects& objects) const {
    constexpr u64 reach = u64{1} << 36;
    const u64 object = object_at(bits);
    if (object < routine_.objects.size() && bits - address_of(low_half(object)) + reach < 2 * reach)
      objects.insert(low_half(object));
  }

  void join(Objects& into, const Objects& more) {
    for (const u32 object : more) grew_ = into.insert(object).second || grew_;
  }

  void follow(const Statement& statement) {
    if (statement.kind == assign) join(in_registers_[statement.target], of(statement.a));
    if (statement.kind != load && statement.kind != store) return;
    for (const u32 object : of(statement.a)) {
      if (statement.kind == load) join(in_registers_[statement.target], in_objects_[object]);
      if (statement.kind == store) join(in_objects_[object], of(statement.b));
    }
  }

  const Routine& routine_;
  std::vector<Objects> in_registers_, in_objects_;
  bool grew_ = true;
};

class Access {
 public:
  Access(Builder& builder, const Statement& statement, Objects objects)
      : builder_(builder),
        routine_(builder.routine),
        statement_(statement),
        objects_(std::move(objects)),
        place_(builder.places[statement.fault]),
        address_{&routine_.graph, statement.a} {}

  void lower() {
    refuse_what_a_host_would_do();
    const bool loads = statement_.kind == load;
    if (!loads)
      std::erase_if(objects_, [&](u32 object) { return !routine_.objects[object].is_local; });
    if (objects_.size() == 1) {
      check_bounds(*objects_.begin(), builder_.constant(true));
      if (fits(*objects_.begin()))
        builder_.add(at(*objects_.begin(), offset_in(*objects_.begin())));
      return;
    }
    // Where the address may lie in several objects, each is accessed, and all but one to no effect.
    Term is_anywhere = builder_.constant(false);
    for (const u32 object : objects_) {
      is_anywhere = is_anywhere || is_in(object);
      check_bounds(object, is_in(object));
    }
    builder_.check(!is_anywhere, fmt::format("{} {} through a pointer to no {}", place_, verb(),
                                             loads ? "table or array" : "local array"));
    for (const u32 object : objects_) {
      if (!fits(object)) continue;
      Statement reading = at(object, select(is_in(object), offset_in(object), 0)),
                writing = reading;
      reading.kind = load;
      reading.target = builder_.new_register(integer_type(8 * statement_.bytes, false));
      builder_.add(reading);
      const Term old = builder_.value_of(reading.target);
      if (!loads) {
        writing.b = select(is_in(object), Term{old.graph, statement_.b}, old).id;
        builder_.add(writing);
      } else if (object == *objects_.begin()) {
        builder_.assign(statement_.target, old);
      } else {
        builder_.assign(statement_.target,
                        select(is_in(object), old, builder_.value_of(statement_.target)));
      }
    }
  }

 private:
  const char* verb() const { return statement_.kind == load ? "reads" : "writes"; }
  bool fits(u32 object) const { return routine_.objects[object].bytes.size() >= statement_.bytes; }
  Term offset_in(u32 object) const { return address_ - address_of(object); }
  Term is_in(u32 object) const { return equal(address_ >> object_bits, object + 1); }

  Statement at(u32 object, Term offset) const {
    Statement access = statement_;
    access.object = object;
    access.a = offset.id;
    return access;
  }

  void refuse_what_a_host_would_do() const {
    for (const u32 object : objects_) {
      const std::string name = printable(routine_.objects[object].name);
      if (statement_.kind == store && std::ranges::none_of(objects_, [&](u32 each) {
            return routine_.objects[each].is_local;
          })) {
        throw UsageError(
            "{}: one thread's stream cannot model a write to {}, which other threads and samples "
            "would see; write to a local array instead",
            place_, name);
      }
      if (const auto table = builder_.filled.find(object);
          table != builder_.filled.end() && objects_.size() == 1 && statement_.is_real &&
          table->second != (statement_.bytes == 8 ? Type::f64 : Type::f32))
        refuse_table_type(place_, name, table->second);
      if (std::ranges::count(builder_.unset, object) != 0) {
        throw UsageError(
            "{0}: {1} has no initial value; give it one with --table {1}:TYPE=FILE. If it holds a "
            "state that does not come from `state`, pass &state instead",
            place_, name);
      }
    }
  }

  void check_bounds(u32 object, Term applies) {
    const Object& array = routine_.objects[object];
    const u64 unit = array.element_size != 0 ? array.element_size : statement_.bytes;
    const Term offset = offset_in(object);
    const Term outside = fits(object) ? offset > array.bytes.size() - statement_.bytes : applies;
    const std::string what =
        fmt::format("{} {} {} at an index outside 0 to {}", place_, verb(), printable(array.name),
                    std::max<u64>(array.bytes.size() / unit, 1) - 1);
    builder_.add({.kind = check,
                  .a = (applies && outside).id,
                  .b = (offset.to(Type::i64) >> std::countr_zero(unit)).id,
                  .fault = routine_.add_fault(what, true)});
    if (statement_.bytes > 1)
      builder_.check(applies && unequal(offset & (statement_.bytes - 1), 0),
                     fmt::format("{} {} at a misaligned address", place_, verb()));
  }

  Builder& builder_;
  Routine& routine_;
  const Statement& statement_;
  Objects objects_;
  const std::string& place_;
  Term address_;
};

}  // namespace

void resolve_memory(Builder& builder) {
  const Pointers pointers(builder.routine);
  for (builder.block = 0; builder.block < builder.routine.blocks.size(); ++builder.block) {
    for (const Statement& statement :
         std::exchange(builder.routine.blocks[builder.block].statements, {})) {
      if (statement.kind == load || statement.kind == store) {
        Access(builder, statement, pointers.of(statement.a)).lower();
      } else {
        builder.routine.blocks[builder.block].statements.push_back(statement);
      }
    }
  }
}

}  // namespace rngcount::ptx
