// The two roles of a rank. Rank 0 runs the program, and every other rank serves it.
#pragma once

#include "mpi/link.hpp"
#include "mpi/rank_share.hpp"

namespace rngcount::mpi {

// The machine of rank 0, to which every other rank is one more worker. The link
// must outlive it.
std::unique_ptr<Machine> make_cluster(const RunOptions& options, const RankShare& share, Link& link,
                                      const OpenShare& open_share);

// Answers rank 0 until it says to quit, and sends it any error as an answer. A serving rank reads
// no argument or file, and prints no result.
void serve(const RankShare& share, const OpenShare& open_share);

// The version and the linker's hash of the executable: "0.1.0 (build 3f2a...)". Stripping, copying
// or installing the executable keeps it.
std::string build_id();

}  // namespace rngcount::mpi
