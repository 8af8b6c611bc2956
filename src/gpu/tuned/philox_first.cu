// The kernels of the words that Triton picks from Philox.
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/philox_first_rounds.cuh"

namespace rngcount::gpu {

GeneratorKernels choose_kernels(PhiloxFirst, const KernelQuery& query) {
  const std::string header = "gpu/tuned/philox_first_rounds.cuh";
  return query.fast_fp64
             ? word_kernels<CountedSources<PhiloxFirstRounds<true, false>, 32>>(header, {})
             : word_kernels<CountedSources<PhiloxFirstRounds<false, false>, 8>>(header, {});
}

}  // namespace rngcount::gpu
