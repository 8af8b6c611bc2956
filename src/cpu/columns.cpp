#include "cpu/columns.hpp"

#include <algorithm>

namespace rngcount::cpu {
namespace {

struct Storage {
  std::vector<std::size_t> start;  // of each computed node, in LaneWords
  std::size_t size = 0;
};

// A node takes the place of one that is no longer needed, so that a batch stays in the cache.
Storage share_storage(const Graph& graph, std::span<const NodeId> roots) {
  const std::size_t count = graph.nodes().size();
  std::vector<std::size_t> uses(count);
  for (const Node& node : graph.nodes()) {
    for (const NodeId operand : node.operands()) ++uses[operand];
  }
  for (const NodeId root : roots) ++uses[root];

  Storage storage{std::vector<std::size_t>(count)};
  std::vector<std::size_t> vacant[2];
  const auto length = [&](NodeId id) { return size_of(graph.type(id)) / sizeof(u32); };
  for (NodeId id = 0; id < count; ++id) {
    if (graph[id].arity == 0) continue;
    auto& places = vacant[length(id) - 1];
    if (places.empty()) {
      storage.start[id] = storage.size;
      storage.size += length(id);
    } else {
      storage.start[id] = places.back();
      places.pop_back();
    }
    for (const NodeId operand : graph[id].operands()) {
      if (--uses[operand] == 0 && graph[operand].arity != 0) {
        vacant[length(operand) - 1].push_back(storage.start[operand]);
      }
    }
  }
  return storage;
}

}  // namespace

Columns::Columns(const Graph& graph, std::span<const NodeId> roots, const ColumnKernels& kernels)
    : columns_(graph.nodes().size()) {
  const Storage storage = share_storage(graph, roots);
  results_.resize(storage.size);
  for (NodeId id = 0; id < columns_.size(); ++id) {
    if (const auto value = graph.constant_value(id)) {
      add_constant(id, *value, std::ranges::count(roots, id) != 0 ? max_lanes : lane_group);
    } else if (graph[id].arity != 0) {
      add_instruction(graph, id, kernels.loop_for(graph, graph[id]), &results_[storage.start[id]]);
    }
  }
}

void Columns::add_constant(NodeId id, Value value, std::size_t count) {
  void* const data =
      constants_.emplace_back(count * size_of(value.type) / sizeof(CacheLine)).data();
  with_type(value.type,
            [&]<class T>(T) { std::fill_n(static_cast<T*>(data), count, value.as<T>()); });
  columns_[id] = {data, 0};
}

void Columns::add_instruction(const Graph& graph, NodeId id, Loop loop, void* out) {
  const Node& node = graph[id];
  const auto operand = [&](int k) { return &columns_[node.args[k < node.arity ? k : 0]]; };
  Instruction instruction{loop, out, operand(0), operand(1), operand(2)};
  if (node.op == Op::lookup) {
    const std::vector<u64>& entries = graph.tables()[node.payload]->entries;
    TableColumns& table = tables_.emplace_back();
    table = {entries.size(), {entries.data(), 0}, {&table.size, 0}};
    instruction.b = &table.entries_column;
    instruction.c = &table.size_column;
  }
  instructions_.push_back(instruction);
  columns_[id].data = out;
}

}  // namespace rngcount::cpu
