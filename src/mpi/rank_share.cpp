#include "mpi/rank_share.hpp"

#include <algorithm>
#include <numeric>

#include "gpu/backend.hpp"
#include "support/error.hpp"

namespace rngcount::mpi {
namespace {

std::vector<int> devices_of(const RunOptions& options, const RankShare& share) {
  const gpu::Survey& survey = gpu::survey();
  if (survey.devices.empty()) {
    throw Failure("no GPU is usable: {}; leave that node out, or use --backend cpu",
                  survey.problem);
  }
  if (!options.devices.empty()) return deal_devices(options.devices, share);
  std::vector<int> all;
  for (const gpu::Device& device : survey.devices) all.push_back(device.ordinal);
  std::vector<int> mine = deal_devices(all, share);
  if (!options.all_devices) mine.resize(1);
  return mine;
}

}  // namespace

std::vector<unsigned> deal_cores(std::span<const CoreMask> masks, std::optional<unsigned> quota) {
  std::vector<unsigned> cores(masks.size());
  for (std::size_t core = 0; core < CoreMask().size(); ++core) {
    unsigned* fewest = nullptr;
    for (std::size_t rank = 0; rank < masks.size(); ++rank) {
      if (masks[rank][core] && (fewest == nullptr || cores[rank] < *fewest)) fewest = &cores[rank];
    }
    if (fewest != nullptr) ++*fewest;
  }
  for (unsigned dealt = std::reduce(cores.begin(), cores.end()); dealt > quota.value_or(dealt);
       --dealt) {
    --*std::ranges::max_element(cores);
  }
  for (unsigned& count : cores) count = std::max(count, 1U);
  return cores;
}

std::vector<int> deal_devices(std::span<const int> devices, const RankShare& share) {
  std::vector<int> mine;
  for (std::size_t k = share.node_rank % devices.size(); k < devices.size();
       k += share.node_ranks) {
    mine.push_back(devices[k]);
  }
  return mine;
}

Backends open_share(RunOptions options, Side side, const RankShare& share) {
  options.jobs = options.jobs.value_or(share.cores);
  if (side == Side::gpu) {
    options.devices = devices_of(options, share);
    options.all_devices = false;
  }
  return open_backends(options, side);
}

}  // namespace rngcount::mpi
