#include "gpu/brief.hpp"

#include <algorithm>

#include "gpu/program_source.hpp"
#include "graph/ops.hpp"

namespace rngcount::gpu {
namespace {

// In the units of `sample_cost`: what the plain loop adds to a sample, and the work that it does on
// one multiprocessor in the time that unrolling would add to the compilation.
constexpr u64 loop_cost = 8;
constexpr double most_work = 0x1p30;

}  // namespace

bool is_brief(const Job& job, const Device& device) {
  const u64 cost = sample_cost(std::get<Evaluation>(job.question).step) + loop_cost;
  return job.likely_samples * static_cast<double>(cost) <= most_work * device.multiprocessors;
}

std::vector<NodeId> passed_constants(const Graph& graph) {
  std::vector<NodeId> pinned;
  for (NodeId id = 0; id < graph.nodes().size(); ++id) {
    const Node& node = graph[id];
    if (is_inexact(node.op)) pinned.push_back(id);
    // Dividing integers is many times faster by a known divisor.
    if ((node.op == Op::divide || node.op == Op::remainder) && !is_real(node.type) &&
        graph.constant_value(node.args[1]))
      pinned.push_back(node.args[1]);
  }
  pinned = graph.nodes_for(pinned);
  std::vector<NodeId> passed;
  for (NodeId id = 0; id < graph.nodes().size(); ++id) {
    if (graph[id].op == Op::constant && graph.type(id) != Type::boolean &&
        !std::ranges::binary_search(pinned, id))
      passed.push_back(id);
  }
  return passed;
}

}  // namespace rngcount::gpu
