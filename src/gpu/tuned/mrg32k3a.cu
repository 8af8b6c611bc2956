// The choice among MRG32k3a's kernels, and the table of its scan on tensor cores.
#include "gpu/kernels/starts.cuh"
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/mrg_estimate.cuh"
#include "gpu/tuned/mrg_filter.cuh"

namespace rngcount::gpu {
namespace {

using First = Mrg32k3a::First;
using Second = Mrg32k3a::Second;

// What a byte of the state adds to F for each 1 in it, times 2^32 and rounded down.
u32 coefficient(const Mrg32k3a::Jump& jump, u32 byte) {
  const u32 word = byte / 4, weight = 1U << byte % 4 * 8;
  const u64 modulus = word < 3 ? First::modulus : Second::modulus;
  const u64 residue = word < 3 ? First::times(jump.first.column[word][2], weight)
                               : modulus - Second::times(jump.second.column[word - 3][2], weight);
  return low_half((residue << 32) / modulus);
}

void set_fraction(MrgTable& table, u32 position, u32 byte, u32 fraction) {
  for (auto& limb : table.fractions[position / MrgTable::columns]) {
    uint2& words = limb[position % MrgTable::columns * 4 + byte / 4 % 4];
    (byte < 16 ? words.x : words.y) |= (fraction & 0xFF) << byte % 4 * 8;
    fraction >>= 8;
  }
}

std::unique_ptr<MrgTable> make_table() {
  constexpr u32 state_bytes = sizeof(Mrg32k3a);
  auto table = std::make_unique<MrgTable>();
  const auto step = Mrg32k3a::Jump::one_step();
  i32 least_error = 0, greatest_error = 0;
  for (u32 position = 0; position < MrgTable::positions; ++position) {
    table->jumps[position] = position == 0 ? step : table->jumps[position - 1].then(step);
    i32 low = 0, high = 0;  // bounds on what the rounding adds to F, times 2^32
    for (u32 byte = 0; byte < state_bytes; ++byte) {
      const u32 fraction = coefficient(table->jumps[position], byte);
      const u32 rounded = (fraction + 128) >> 8;
      const auto error = static_cast<i32>((rounded << 8) - fraction);
      low += 255 * std::min(error - 1, 0);
      high += 255 * std::max(error, 0);
      set_fraction(*table, position, byte, rounded);
    }
    const i32 middle = (low + high) / 512;
    set_fraction(*table, position, state_bytes, static_cast<u32>(-middle));
    for (u32 byte = 0; byte < MrgTable::limbs; ++byte)
      set_fraction(*table, position, state_bytes + 4 + byte, 1U << 8 * byte);
    least_error = std::min(least_error, low - 256 * middle);
    greatest_error = std::max(greatest_error, high - 256 * middle);
  }
  // A word's fraction of m1, times 2^32, exceeds the word by at most 2^32 - m1.
  table->below = First::modulus - Second::modulus + 1 + static_cast<u32>(-least_error);
  table->above = 0 - First::modulus + static_cast<u32>(greatest_error);
  return table;
}

void make_states_and_table(Lanes& lanes, u32 step_words, Buffer& memory, cudaStream_t stream) {
  static const std::unique_ptr<const MrgTable> table = make_table();
  check(cudaMemcpyToSymbolAsync(mrg_table, table.get(), sizeof(MrgTable), 0, cudaMemcpyHostToDevice,
                                stream),
        "copying to the device");
  make_states<Mrg32k3a>(lanes, step_words, memory, stream);
}

}  // namespace

// The state is back in the same registers after three words.
GeneratorKernels choose_kernels(Mrg32k3a, const KernelQuery& query) {
  const LaneSetup setup = state_setup<Mrg32k3a>();
  GeneratorKernels kernels =
      query.fast_fp64
          ? word_kernels<SteppedSources<EstimatedMrgStepper, 3, 24>>("gpu/tuned/mrg_estimate.cuh",
                                                                     setup)
          : word_kernels<SteppedSources<PlainStepper<Mrg32k3a>, 3, 12>>("rng/mrg32k3a.hpp", setup);
  if (!query.byte_matrices) return kernels;

  LaunchShape shape{setup};
  shape.setup.run = make_states_and_table;
  shape.setup.cost = 400;
  shape.thread_lanes = MrgFilterShape::warp_lanes / 32;
  shape.step_multiple = MrgTable::columns;
  const Symbol one = symbol(mrg_filter<1>);
  kernels.wide = {{one, one, symbol(mrg_filter<2>), symbol(mrg_filter<4>)},
                  {},
                  MrgFilterShape::threads,
                  shape,
                  0};
  return kernels;
}

}  // namespace rngcount::gpu
