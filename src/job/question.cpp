#include "job/question.hpp"

#include <algorithm>

namespace rngcount {
namespace {

void for_each_root(auto& outputs, const auto& visit) {
  for (auto& node : outputs.counted) visit(node);
  for (auto& node : outputs.summed) visit(node);
  if (auto& grouping = outputs.grouping) {
    visit(grouping->where);
    visit(grouping->key);
    if (grouping->value) visit(*grouping->value);
  }
  if (auto& listing = outputs.listing) {
    visit(listing->where);
    visit(listing->value);
  }
  if (outputs.stored) visit(*outputs.stored);
  if (outputs.fault) visit(*outputs.fault);
}

}  // namespace

std::vector<NodeId> Outputs::roots() const {
  std::vector<NodeId> all;
  for_each_root(*this, [&](NodeId node) { all.push_back(node); });
  return all;
}

std::vector<NodeId> Step::roots() const {
  std::vector<NodeId> all;
  for (const Outputs& turn : turns) std::ranges::copy(turn.roots(), std::back_inserter(all));
  return all;
}

Outputs Outputs::with_roots(std::span<const NodeId> roots) const {
  Outputs copy = *this;
  auto next = roots.begin();
  for_each_root(copy, [&](NodeId& node) { node = *next++; });
  return copy;
}

}  // namespace rngcount
