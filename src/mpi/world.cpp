#include "mpi/world.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>

#include "cpu/cores.hpp"
#include "mpi/cluster.hpp"
#include "mpi/server.hpp"
#include "program.hpp"

namespace rngcount::mpi {
namespace {

CoreMask own_mask() {
  cpu_set_t sets[CoreMask().size() / CPU_SETSIZE];
  CoreMask mask;
  if (sched_getaffinity(0, sizeof sets, sets) != 0) return mask;
  for (std::size_t core = 0; core < mask.size(); ++core)
    mask[core] = CPU_ISSET_S(core, sizeof sets, sets);
  return mask;
}

Seat take_seat() {
  Seat seat;
  MPI_Comm_rank(MPI_COMM_WORLD, &seat.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &seat.ranks);
  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  seat.host.assign(host, static_cast<std::size_t>(length));

  MPI_Comm node{};
  int node_rank = 0, node_ranks = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, seat.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank);
  MPI_Comm_size(node, &node_ranks);
  seat.node_rank = static_cast<std::size_t>(node_rank);
  seat.node_ranks = static_cast<std::size_t>(node_ranks);

  const CoreMask mask = own_mask();
  std::vector<CoreMask> masks(seat.node_ranks);
  MPI_Allgather(&mask, sizeof mask, MPI_BYTE, masks.data(), sizeof mask, MPI_BYTE, node);
  MPI_Comm_free(&node);
  seat.cores = deal_cores(masks, cpu::quota_cores("/"))[seat.node_rank];
  MPI_Allreduce(&seat.cores, &seat.all_cores, 1, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
  return seat;
}

int lead(int argc, char** argv, const Seat& seat, const OpenShare& open_share) {
  Link link(seat.ranks);
  return run_program(argc, argv, [&](const RunOptions& options) {
    return make_cluster(options, seat, link, open_share);
  });
}

}  // namespace

int run_rank(int argc, char** argv, const OpenShare& open_share) {
  // On rank 0, the link's thread makes every call between the seating and the end.
  int threading = 0, status = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED)
    abort_all("this MPI allows no threads; build with one that does");
  try {
    const Seat seat = take_seat();
    if (seat.rank == 0) {
      status = lead(argc, argv, seat, open_share);
    } else {
      serve(seat, open_share);
    }
  } catch (const std::exception& error) {
    abort_all(fmt::format("a rank cannot go on: {}", error.what()));
  }
  MPI_Finalize();
  return status;
}

}  // namespace rngcount::mpi
