#include "ptx/routine.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "graph/program.hpp"

namespace rngcount::ptx {

u32 Routine::add_fault(std::string what, bool has_index) {
  const auto known = std::ranges::find(faults, what, &Walk::FaultKind::what);
  const auto number = static_cast<u32>(known - faults.begin());
  if (known == faults.end()) faults.push_back({std::move(what), has_index});
  return number;
}

void Routine::for_each_node(NodeId root, const std::function<void(NodeId)>& visit) const {
  std::vector<NodeId> found{root};
  for (std::size_t k = 0; k < found.size(); ++k) {
    for (const NodeId operand : graph[found[k]].operands()) {
      if (std::ranges::count(found, operand) == 0) found.push_back(operand);
    }
  }
  std::ranges::sort(found);
  std::ranges::for_each(found, visit);
}

std::vector<Register> Routine::registers_in(NodeId root) const {
  std::vector<Register> read;
  for_each_node(root, [&](NodeId id) {
    if (graph[id].op == Op::variable) read.push_back(low_half(graph[id].payload));
  });
  return read;
}

u64 digest_of(const Routine& routine) {
  const std::vector<u64> nodes = digests_of(routine.graph);
  std::string text;
  const auto add = std::back_inserter(text);
  for (const Block& block : routine.blocks) {
    for (const Statement& each : block.statements) {
      fmt::format_to(add, "{} {} {} {}", static_cast<int>(each.kind), each.target, each.object,
                     each.bytes);
      for (const NodeId root : each.expressions()) fmt::format_to(add, " {}", nodes[root]);
      text += ';';
    }
    fmt::format_to(add, "{} {}\n", block.condition ? nodes[*block.condition] : 0,
                   fmt::join(block.next, " "));
  }
  for (const auto& [slot, type] : routine.results) text += name(type);
  for (const Object& object : routine.objects) fmt::format_to(add, "{}\n", hash_of(object.bytes));
  return hash_of(text);
}

}  // namespace rngcount::ptx
