// A rank's share of the cores and GPUs of its node.
#pragma once

#include <bitset>
#include <functional>

#include "run/machine.hpp"

namespace rngcount::mpi {

struct RankShare {
  int rank = 0;
  int ranks = 1;
  std::size_t node_rank = 0;
  std::size_t node_ranks = 1;
  unsigned cores = 1;
  unsigned all_cores = 1;  // of all ranks
  std::string host;
};

// Linux allows this many processors.
using CoreMask = std::bitset<8192>;

// Deals each core to one of the ranks that may run on it, and keeps within the node's quota. Every
// rank gets at least one.
std::vector<unsigned> deal_cores(std::span<const CoreMask> masks, std::optional<unsigned> quota);

// This rank's devices. They are dealt round the ranks, so that every device and every rank is used.
std::vector<int> deal_devices(std::span<const int> devices, const RankShare& share);

// The back ends of this rank alone.
Backends open_share(RunOptions options, Side side, const RankShare& share);
using OpenShare = std::function<Backends(const RunOptions&, Side, const RankShare&)>;

}  // namespace rngcount::mpi
