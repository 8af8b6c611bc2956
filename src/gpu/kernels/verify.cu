// After a filter: keeps the candidates that are samples of the tile, and counts or lists them.
#include "gpu/kernels/word_scans.cuh"

namespace rngcount::gpu {

__global__ void verify(const __grid_constant__ VerifyArguments args) {
  for_each_candidate(args.filtered, [&](const Candidate& candidate) {
    if (!args.lattice.is_sample(candidate.at)) return;
    const u32 bin = bin_of(candidate.word, args.edges, 0, args.edge_count);
    if (args.wanted[bin] == 0) return;
    atomic_add(args.counts + bin, 1);
    if (args.hits.capacity != 0)
      append(args.hits, {args.lattice.index(candidate.at), candidate.word});
  });
}

Symbol verify_symbol() { return symbol(verify); }

}  // namespace rngcount::gpu
