// The kernels of Threefry and of the words that JAX picks from it.
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/threefry_filter.cuh"

namespace rngcount::gpu {
namespace {

template <class G, int GroupWords>
GeneratorKernels threefry_kernels() {
  return word_kernels<CountedSources<ThreefryRounds<G>, GroupWords>>(
      "gpu/tuned/threefry_rounds.cuh", {});
}

}  // namespace

GeneratorKernels choose_kernels(Threefry, const KernelQuery&) {
  return threefry_kernels<Threefry, 8>();
}
GeneratorKernels choose_kernels(ThreefryXor, const KernelQuery&) {
  GeneratorKernels kernels = threefry_kernels<ThreefryXor, 16>();
  using Source = CountedSource<ThreefryRounds<ThreefryXor>, 1, 16>;
  kernels.scans.filters.top = kernels.scans.filters.one = symbol(threefry_filter<Source>);
  kernels.shape.step_multiple = ThreefryEndGauge::run;
  return kernels;
}
GeneratorKernels choose_kernels(ThreefryFolded, const KernelQuery&) {
  return threefry_kernels<ThreefryFolded, 4>();
}
GeneratorKernels choose_kernels(ThreefryFoldedPairs, const KernelQuery&) {
  return threefry_kernels<ThreefryFoldedPairs, 8>();
}

}  // namespace rngcount::gpu
