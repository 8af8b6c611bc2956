#include "job/tally.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

void add_groups(std::vector<Group>& groups, std::vector<Group>&& others) {
  if (others.empty()) return;
  if (groups.empty() && others.size() <= max_keys) return groups.swap(others);
  // Most tiles bring no new key, so add in place and merge only what is left over.
  std::size_t fresh = 0;
  auto at = std::ranges::lower_bound(groups, others[0].key, {}, &Group::key);
  for (const Group& other : others) {
    while (at != groups.end() && at->key < other.key) ++at;
    if (at != groups.end() && at->key == other.key) {
      at->add(other);
    } else {
      others[fresh++] = other;
    }
  }
  if (groups.size() + fresh > max_keys) refuse_too_many_keys();
  others.resize(fresh);
  const auto middle = groups.insert(groups.end(), others.begin(), others.end());
  std::ranges::inplace_merge(groups, middle, {}, &Group::key);
}

}  // namespace

void Tally::add(Tally&& other) {
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (std::size_t k = 0; k < other.counts.size(); ++k) counts[k] += other.counts[k];
  sums.resize(std::max(sums.size(), other.sums.size()));
  for (std::size_t k = 0; k < other.sums.size(); ++k) sums[k].add(other.sums[k]);
  add_groups(groups, std::move(other.groups));
  hits.insert(hits.end(), other.hits.begin(), other.hits.end());
  traces.insert(traces.end(), other.traces.begin(), other.traces.end());
  if (other.first_fault && (!first_fault || *other.first_fault < *first_fault)) {
    first_fault = other.first_fault;
  }
}

void refuse_too_many_keys() {
  throw TooManyKeys("--key has more than {} distinct values; make it coarser, or narrow --where",
                    grouped(max_keys));
}

}  // namespace rngcount
