// The generators that have tuned kernels. Each overload takes the place of the generic kernels.
#pragma once

#include "gpu/generator_kernels.hpp"

namespace rngcount::gpu {

GeneratorKernels choose_kernels(Philox, const KernelQuery& query);
GeneratorKernels choose_kernels(Xorwow, const KernelQuery& query);
GeneratorKernels choose_kernels(Mrg32k3a, const KernelQuery& query);
GeneratorKernels choose_kernels(Threefry, const KernelQuery& query);
GeneratorKernels choose_kernels(Xoroshiro, const KernelQuery& query);
GeneratorKernels choose_kernels(PhiloxFirst, const KernelQuery& query);
GeneratorKernels choose_kernels(ThreefryXor, const KernelQuery& query);
GeneratorKernels choose_kernels(ThreefryFolded, const KernelQuery& query);
GeneratorKernels choose_kernels(ThreefryFoldedPairs, const KernelQuery& query);
GeneratorKernels choose_kernels(XoroshiroHigh, const KernelQuery& query);

}  // namespace rngcount::gpu
