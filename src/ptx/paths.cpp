#include "ptx/paths.hpp"

#include <bit>
#include <cstring>

namespace rngcount::ptx {
namespace {

std::size_t shared_length(const Path& a, const Path& b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a.guard, b.guard).in1 - a.guard.begin());
}

void join(Simplifier& nodes, Path& into, const Path& other, const Registers& live) {
  const std::size_t shared = shared_length(into, other);
  const std::span own = std::span(into.guard).subspan(shared);
  const std::span others = std::span(other.guard).subspan(shared);
  const NodeId own_condition = all_of(nodes, own), other_condition = all_of(nodes, others);
  const bool are_opposite =
      !own.empty() && !others.empty() && nodes.apply(Op::logical_not, own[0]) == others[0];
  const NodeId is_own = are_opposite ? own[0] : own_condition;
  for (std::size_t k = 0; k < into.values.size(); ++k) {
    if (k >= live.size() || live[k])
      into.values[k] = nodes.select(is_own, into.values[k], other.values[k]);
  }
  const bool cover_all = are_opposite && own.size() == 1 && others.size() == 1;
  into.guard.resize(shared);
  if (!cover_all) into.guard.push_back(nodes.apply(Op::logical_or, own_condition, other_condition));
}

}  // namespace

NodeId all_of(Simplifier& nodes, std::span<const NodeId> conditions) {
  NodeId all = nodes.constant(true);
  for (const NodeId condition : conditions) all = nodes.apply(Op::logical_and, all, condition);
  return all;
}

// The two paths that parted last are joined first, which undoes their branch. Sorted, they are
// neighbours.
Path joined(Simplifier& nodes, std::vector<Path> paths, const Registers& live) {
  std::ranges::sort(paths, {}, &Path::guard);
  std::vector<Path> open;
  const auto join_last = [&] {
    join(nodes, open[open.size() - 2], open.back(), live);
    open.pop_back();
  };
  for (Path& path : paths) {
    while (open.size() > 1 &&
           shared_length(open[open.size() - 2], open.back()) >= shared_length(open.back(), path))
      join_last();
    open.push_back(std::move(path));
  }
  while (open.size() > 1) join_last();
  return std::move(open[0]);
}

Memory::Memory(const Routine& routine, Simplifier& nodes)
    : routine_(routine), nodes_(nodes), first_cells_{routine.registers.size()} {
  for (const Object& object : routine.objects)
    first_cells_.push_back(first_cells_.back() +
                           (object.is_local ? divide_up(object.bytes.size(), 4) : 0));
}

NodeId Memory::shift_in_cell(NodeId offset) {
  return nodes_.with(Op::shift_left, nodes_.with(Op::bit_and, nodes_.cast(offset, Type::u32), 3),
                     3);
}

// Visits each cell that the index may name, with the condition that it does.
void Memory::for_each_cell(u32 object, NodeId index,
                           const std::function<void(std::size_t, NodeId)>& visit) {
  const Interval range = nodes_.values(index);
  const auto cells = static_cast<Rank>(first_cells_[object + 1] - first_cells_[object]);
  for (Rank k = std::max<Rank>(range.low, 0); k <= std::min(range.high, cells - 1); ++k)
    visit(first_cells_[object] + static_cast<std::size_t>(k),
          nodes_.with(Op::equal, index, static_cast<u64>(k)));
}

NodeId Memory::load(const Path& path, u32 object, NodeId offset, u32 bytes) {
  const Object& array = routine_.objects[object];
  if (!array.is_local) {
    std::shared_ptr<const Table>& table = tables_[{object, bytes}];
    if (!table) {
      std::vector<u64> entries(array.bytes.size() / bytes);
      for (std::size_t k = 0; k < entries.size(); ++k)
        std::memcpy(&entries[k], &array.bytes[k * bytes], bytes);
      table = std::make_shared<const Table>(
          Table{array.name, integer_type(8 * bytes, false), std::move(entries)});
    }
    return nodes_.lookup(table, nodes_.with(Op::shift_right, nodes_.cast(offset, Type::i64),
                                            std::countr_zero(bytes)));
  }
  if (bytes == 8) {
    const NodeId low = nodes_.cast(load(path, object, offset, 4), Type::u64);
    const NodeId high =
        nodes_.cast(load(path, object, nodes_.with(Op::add, offset, 4), 4), Type::u64);
    return nodes_.apply(Op::bit_or, low, nodes_.with(Op::shift_left, high, 32));
  }
  std::optional<NodeId> value;
  for_each_cell(object, cell_index(offset), [&](std::size_t cell, NodeId is_named) {
    value = nodes_.select(is_named, path.values[cell], value.value_or(path.values[cell]));
  });
  if (!value || bytes == 4) return value.value_or(nodes_.constant(0U));
  return nodes_.with(Op::bit_and, nodes_.apply(Op::shift_right, *value, shift_in_cell(offset)),
                     (1U << 8 * bytes) - 1);
}

void Memory::store(Path& path, u32 object, NodeId offset, u32 bytes, NodeId value) {
  if (bytes == 8) {
    store(path, object, offset, 4, nodes_.cast(value, Type::u32));
    return store(path, object, nodes_.with(Op::add, offset, 4), 4,
                 nodes_.cast(nodes_.with(Op::shift_right, value, 32), Type::u32));
  }
  for_each_cell(object, cell_index(offset), [&](std::size_t cell, NodeId is_named) {
    NodeId whole_cell = value;
    if (bytes < 4) {
      const NodeId shift = shift_in_cell(offset);
      const NodeId mask =
          nodes_.apply(Op::shift_left, nodes_.constant((1U << 8 * bytes) - 1), shift);
      const NodeId kept =
          nodes_.apply(Op::bit_and, path.values[cell], nodes_.apply(Op::bit_not, mask));
      whole_cell = nodes_.apply(Op::bit_or, kept, nodes_.apply(Op::shift_left, value, shift));
    }
    path.values[cell] = nodes_.select(is_named, whole_cell, path.values[cell]);
  });
}

}  // namespace rngcount::ptx
