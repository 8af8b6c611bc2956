// The kernels that fill Lanes::starts.
#include "gpu/kernels/common.cuh"
#include "gpu/kernels/symbols.hpp"
#include "rng/mrg32k3a.hpp"
#include "rng/xorwow.hpp"

namespace rngcount::gpu {

__global__ void block_terms(const __grid_constant__ TermArguments args) {
  const u32 k = thread_id();
  if (k >= args.count) return;
  const auto terms =
      Philox::block_terms(args.seed, low_half(args.first_block) + k, args.subsequence_high);
  static_cast<uint4*>(args.terms)[k] = {terms.x, terms.y, terms.z, 0};
}

template <class G>
__global__ void seed(const __grid_constant__ SeedArguments<G> args) {
  const u32 k = thread_id();
  if (k >= args.count) return;
  const G state = G::seeded(args.first_seed + k);
  args.states[k] = args.skips ? args.jump(state) : state;
}

template <class G>
__global__ void spread(const __grid_constant__ SpreadArguments<G> args) {
  const u32 k = args.filled + thread_id();
  if (k >= args.count) return;
  const auto jump = args.jumps[k / args.filled];
  args.states[k] = jump(args.states[k % args.filled]);
}

Symbol block_terms_symbol() { return symbol(block_terms); }

template <class G>
Symbol seed_symbol() {
  return symbol(seed<G>);
}
template Symbol seed_symbol<Xorwow>();
template Symbol seed_symbol<Mrg32k3a>();

template <class G>
Symbol spread_symbol() {
  return symbol(spread<G>);
}
template Symbol spread_symbol<Xorwow>();
template Symbol spread_symbol<Mrg32k3a>();

}  // namespace rngcount::gpu
