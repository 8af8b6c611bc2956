#include "ptx/dataflow.hpp"

#include <utility>

#include "graph/ops.hpp"

namespace rngcount::ptx {
namespace {

using enum Statement::Kind;

constexpr auto slots = number_of(Slot::end);

std::optional<Register> register_in(const Graph& graph, NodeId id) {
  return graph[id].op == Op::variable ? std::optional(low_half(graph[id].payload)) : std::nullopt;
}

// Notes the registers that an expression reads as bits, given whether its own bits are read.
void note_bits(const Graph& graph, NodeId id, bool is_read, Registers& found,
               std::map<NodeId, bool>& seen) {
  if (const auto [known, is_new] = seen.try_emplace(id, is_read);
      !is_new && (!is_read || std::exchange(known->second, true)))
    return;
  const Node& node = graph[id];
  if (const auto source = register_in(graph, id); source && is_read) found.set(*source);
  const bool moves = node.op == Op::select ||
                     (node.op == Op::cast && !is_real(node.type) && node.type != Type::boolean &&
                      size_of(node.type) == size_of(graph.type(node.args[0])));
  for (const NodeId operand : node.operands())
    note_bits(graph, operand, moves ? is_read : !is_bits_as_real(node.op), found, seen);
}

}  // namespace

std::vector<Registers> live_registers(const Routine& routine) {
  const std::size_t count = routine.blocks.size();
  std::vector<Registers> live(count, Registers(routine.registers.size())), assigned = live;
  for (std::size_t k = 0; k < count; ++k) {
    const auto read = [&](NodeId expression) {
      for (const Register source : routine.registers_in(expression))
        live[k][source] |= !assigned[k][source];
    };
    for (const Statement& statement : routine.blocks[k].statements) {
      std::ranges::for_each(statement.expressions(), read);
      if (statement.has_target()) assigned[k].set(statement.target);
      if (statement.kind == draw) assigned[k].set(statement.next);
    }
    if (routine.blocks[k].condition) read(*routine.blocks[k].condition);
  }
  live.back().set(0, slots, true);
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t k = count; k-- > 0;) {
      for (const u32 next : routine.blocks[k].next) {
        const Registers passing = live[next] - assigned[k];
        grew = grew || !passing.is_subset_of(live[k]);
        live[k] |= passing;
      }
    }
  }
  return live;
}

bool draws_in_order(const Routine& routine) {
  constexpr auto position = number_of(Slot::position);
  // For each block, the registers that surely hold the position of the next word.
  std::vector<Registers> current(routine.blocks.size(), ~Registers(routine.registers.size()));
  current[0].reset().set(position);
  for (bool shrank = true; std::exchange(shrank, false);) {
    for (std::size_t k = 0; k < routine.blocks.size(); ++k) {
      Registers now = current[k];
      bool fails = false;
      for (const Statement& statement : routine.blocks[k].statements) {
        const std::optional<Register> source = register_in(routine.graph, statement.a);
        const bool is_current =
            (statement.kind == assign || statement.kind == draw) && source && now[*source];
        if (statement.kind == draw && !is_current) return false;
        if (statement.kind == draw) now.reset().set(statement.next);
        if (statement.has_target()) now[statement.target] = statement.kind == assign && is_current;
        fails = fails || (statement.kind == check &&
                          routine.graph.constant_value(statement.a) == Value(true));
      }
      for (const u32 next : routine.blocks[k].next) {
        shrank = shrank || (!fails && !current[next].is_subset_of(now));
        if (!fails) current[next] &= now;
      }
    }
  }
  return current.back()[position];
}

bool may_cache_normals(const Routine& routine) {
  // These are the registers that may hold anything but a flag as it was found.
  Registers changed(routine.registers.size());
  for (std::size_t before = 1; std::exchange(before, changed.count()) != changed.count();) {
    for (const Block& block : routine.blocks) {
      for (const Statement& each : block.statements) {
        const std::optional<Register> source =
            each.kind == assign ? register_in(routine.graph, each.a) : std::nullopt;
        if (each.has_target() && (!source || changed[*source])) changed.set(each.target);
      }
    }
  }
  return changed[number_of(Slot::float_flag)] || changed[number_of(Slot::double_flag)];
}

std::optional<u32> loop_to_pause_in(const Routine& routine) {
  std::optional<u32> head;
  std::size_t inside = 0, outside = 0;
  bool draws = false;
  for (u32 k = 0; k < routine.blocks.size(); ++k) {
    const Block& block = routine.blocks[k];
    if (block.loop_end != 0 && !head) head = k;
    const bool is_inside = head && k < routine.blocks[*head].loop_end;
    if (block.loop_end != 0 && !is_inside) return std::nullopt;
    (is_inside ? inside : outside) += block.statements.size();
    for (const Statement& each : block.statements) {
      if (each.kind == load && routine.objects[each.object].is_local) return std::nullopt;
      draws = draws || (is_inside && each.kind == draw);
    }
  }
  return draws && 3 * inside >= outside ? head : std::nullopt;
}

Registers registers_read_as_bits(const Routine& routine) {
  Registers found(routine.registers.size());
  found.set(0, slots, true);
  for (const Slot cached : {Slot::cached_float, Slot::cached_double})
    found.reset(number_of(cached));
  std::map<NodeId, bool> seen;
  for (std::size_t before = 0; std::exchange(before, found.count()) != found.count();) {
    for (auto block = routine.blocks.rbegin(); block != routine.blocks.rend(); ++block) {
      if (block->condition) note_bits(routine.graph, *block->condition, true, found, seen);
      for (auto statement = block->statements.rbegin(); statement != block->statements.rend();
           ++statement) {
        for (const NodeId root : statement->expressions())
          note_bits(routine.graph, root, statement->kind != assign || found[statement->target],
                    found, seen);
      }
    }
  }
  return found;
}

}  // namespace rngcount::ptx
