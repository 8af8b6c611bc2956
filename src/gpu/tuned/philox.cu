// The choice among Philox's kernels, and the keys and terms that their lanes share.
#include "gpu/kernels/starts.cuh"
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/philox_filter.cuh"
#include "gpu/tuned/philox_sources.cuh"

namespace rngcount::gpu {

struct TermArguments {
  uint4* terms;
  u32 count;
  u64 seed;
  u64 first_block;
  u32 subsequence_high;
};

__global__ void block_terms(const __grid_constant__ TermArguments args) {
  const u32 k = thread_id();
  if (k >= args.count) return;
  const auto terms =
      Philox::block_terms(args.seed, low_half(args.first_block) + k, args.subsequence_high);
  args.terms[k] = {terms.x, terms.y, terms.z, 0};
}

namespace {

// Sets the round keys, and makes the terms of `blocks` blocks and of a few that are read ahead.
void set_terms(Lanes& lanes, u64 first_block, u64 blocks, Buffer& memory, cudaStream_t stream) {
  for (int round = 0; round < Philox::rounds; ++round) {
    lanes.keys.first[round] = Philox::key0(lanes.streams.seed, round);
    lanes.keys.second[round] = Philox::key1(lanes.streams.seed, round);
  }
  lanes.keys.scales[0] = Philox::multiplier0 * 0x1p-32;
  lanes.keys.scales[1] = Philox::multiplier1 * 0x1p-32;
  blocks += PhiloxPass::steps + PhiloxPass::terms_ahead;
  uint4* const terms = memory.reserve<uint4>(blocks);
  lanes.starts = terms;
  lanes.first_block = first_block;
  launch_setup(block_terms, blocks, stream,
               TermArguments{terms, low_half(blocks), lanes.streams.seed, first_block,
                             high_half(lanes.streams.subsequence_of(lanes.tile.stream_begin))});
}

void set_terms_of_steps(Lanes& lanes, u32 step_words, Buffer& memory, cudaStream_t stream) {
  set_terms(lanes, (lanes.streams.offset + lanes.first_step * step_words) / 4,
            (lanes.end_step - lanes.first_step) * step_words / 4, memory, stream);
}

void set_terms_of_blocks(Lanes& lanes, u32 /*step_words*/, Buffer& memory, cudaStream_t stream) {
  set_terms(lanes, lanes.first_step, u64{lanes.count / lanes.width} * lanes.segment_steps, memory,
            stream);
}

constexpr u32 least_sharing_streams = 64;

// A table of block terms serves streams that share their seed and the high half of their
// subsequence, and pays only if there are many of them.
bool shares_terms(const KernelQuery& query) {
  const u64 until_carry = (u64{1} << 32) - low_half(query.streams.subsequence);
  return query.streams.is_regular() && query.stream_count >= least_sharing_streams &&
         query.stream_count <= until_carry;
}

template <bool Fp64>
GeneratorKernels philox_kernels(const KernelQuery& query) {
  const std::string header = "gpu/tuned/philox_sources.cuh";
  constexpr u64 max_words = u64{1} << 24;  // 64 MB of terms
  const LaneSetup with_terms{set_terms_of_steps, {symbol(block_terms)}, max_words};
  auto kernels = shares_terms(query)
                     ? word_kernels<PhiloxSources<SharedBlockTerms<Fp64>>>(header, with_terms)
                     : word_kernels<PhiloxSources<OwnBlockTerms>>(header, {});
  kernels.block_words = 4;
  if (!query.streams.is_regular()) return kernels;

  LaunchShape shape{with_terms};
  shape.setup.run = set_terms_of_blocks;
  shape.setup.cost = 3;
  shape.drain = 0.5;
  shape.thread_lanes = shape.width_multiple = PhiloxPass::streams;
  shape.step_multiple = PhiloxPass::steps;
  shape.by_blocks = true;
  kernels.wide = {{symbol(philox_filter<0, Fp64>), symbol(philox_filter<1, Fp64>),
                   symbol(philox_filter<2, Fp64>), symbol(philox_filter<4, Fp64>)},
                  {},
                  PhiloxPass::threads,
                  shape,
                  93,
                  least_sharing_streams};
  if (Fp64) kernels.wide->evaluation_header = "gpu/tuned/philox_evaluate.cuh";
  return kernels;
}

}  // namespace

GeneratorKernels choose_kernels(Philox, const KernelQuery& query) {
  return query.fast_fp64 ? philox_kernels<true>(query) : philox_kernels<false>(query);
}

}  // namespace rngcount::gpu
