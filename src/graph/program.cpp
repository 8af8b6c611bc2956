#include "graph/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/ops.hpp"

namespace rngcount {
namespace {

void for_each_root(auto& program, const auto& visit) {
  for (auto* part : {&program.where, &program.key, &program.value, &program.finished}) {
    if (*part) visit(**part);
  }
  for (auto& fault : program.faults) {
    visit(fault.condition);
    if (fault.index) visit(*fault.index);
  }
}

}  // namespace

std::vector<NodeId> Program::roots() const {
  std::vector<NodeId> all;
  for_each_root(*this, [&](NodeId root) { all.push_back(root); });
  return all;
}

void Program::set_roots(std::span<const NodeId> ids) {
  auto next = ids.begin();
  for_each_root(*this, [&](NodeId& root) { root = *next++; });
}

NodeId Program::any_fault() {
  NodeId any = graph.constant(false);
  for (const Fault& fault : faults) any = graph.apply(Op::logical_or, {any, fault.condition});
  return any;
}

Program with_leaves(Program program, const ReplaceLeaf& replace) {
  if (program.open)
    program.open = std::make_shared<const Program>(with_leaves(*program.open, replace));
  const Graph old = std::exchange(program.graph, {});
  program.set_roots(program.graph.import(old, program.roots(), [&](const Node& leaf) {
    return leaf.op == Op::result ? std::nullopt : replace(program.graph, leaf);
  }));
  return program;
}

Program pruned(Program program) {
  return with_leaves(std::move(program), [](Graph&, const Node&) { return std::nullopt; });
}

Program rewritten(const Program& program, const Rewrite& rewrite) {
  Graph draft;
  std::vector<NodeId> ids, roots = program.roots();
  for (const Node& node : program.graph.nodes()) {
    const std::optional<NodeId> built = rewrite(draft, static_cast<NodeId>(ids.size()), ids);
    ids.push_back(built ? *built : draft.copy(node, ids, program.graph.tables()));
  }
  for (NodeId& root : roots) root = ids[root];
  Program result = program;
  result.graph = {};
  result.set_roots(result.graph.import(draft, roots));
  return result;
}

bool reads_place(const Program& program) {
  if (const Passes* const passes = program.passes())
    return reads_place(passes->first) || (passes->any && reads_place(*passes->any));
  return std::ranges::any_of(program.graph.nodes(), [](const Node& node) {
    return node.op == Op::index || node.op == Op::thread;
  });
}

// FNV-1a.
u64 hash_of(std::string_view text) {
  u64 state = 0xCBF29CE484222325;
  for (const char c : text) state = (state ^ static_cast<u8>(c)) * 0x100000001B3;
  return state;
}

// They are of names and numbers, so that neither the order of nodes nor that of operators shows.
std::vector<u64> digests_of(const Graph& graph) {
  std::vector<u64> digests;
  for (const Node& node : graph.nodes()) {
    std::string text = fmt::format(
        "{} {} {}", name_of(node.op), name(node.type),
        node.op == Op::lookup ? graph.tables()[node.payload]->name : std::to_string(node.payload));
    for (const NodeId operand : node.operands()) text += fmt::format(" {}", digests[operand]);
    digests.push_back(hash_of(text));
  }
  return digests;
}

u64 digest_of(const Program& program) {
  if (program.compiled) return program.compiled->digest;
  const std::vector<u64> digests = digests_of(program.graph);
  std::string text;
  for (const DrawKind draw : program.draws) text += fmt::format("{} ", name(draw));
  for (const NodeId root : program.roots()) text += fmt::format("{} ", digests[root]);
  return hash_of(text);
}

std::string describe_fault(const Program& program, const std::function<Value(NodeId)>& evaluate) {
  const auto last = std::prev(program.faults.end());
  const Fault& fault = *std::find_if(program.faults.begin(), last, [&](const Fault& each) {
    return evaluate(each.condition).bits != 0;
  });
  return fault.index ? fmt::format("{} (it is {})", fault.what, evaluate(*fault.index).as<i64>())
                     : fault.what;
}

FaultError::FaultError(std::string_view place, u64 at, std::string text)
    : UsageError("{}, {}{}", place, text,
                 text.find(';') == text.npos ? "; guard it with a condition, or clamp it" : ""),
      index(at),
      fault(std::move(text)) {}

}  // namespace rngcount
