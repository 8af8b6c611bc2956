// The choice among the kernels of xoroshiro128+ and of its high words.
#include "gpu/kernels/starts.cuh"
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/xoroshiro128p_filter.cuh"
#include "gpu/tuned/xoroshiro128p_sources.cuh"

namespace rngcount::gpu {

GeneratorKernels choose_kernels(Xoroshiro, const KernelQuery& query) {
  const std::string header = "gpu/tuned/xoroshiro128p_sources.cuh";
  const bool aligned = query.streams.offset % 2 == 0 && query.streams.early_words % 2 == 0;
  return aligned ? word_kernels<XoroshiroSources<true>>(header, state_setup<Xoroshiro>())
                 : word_kernels<XoroshiroSources<false>>(header, state_setup<Xoroshiro>());
}

GeneratorKernels choose_kernels(XoroshiroHigh, const KernelQuery&) {
  LaneSetup setup = state_setup<XoroshiroHigh>();
  auto kernels = word_kernels<SteppedSources<PlainStepper<XoroshiroHigh>, 1, 16>>(
      "rng/xoroshiro128p.hpp", setup);

  const Symbol any = symbol(xoroshiro_filter<false>);
  setup.cost = 600;  // in the filter's steps, which are much faster
  LaunchShape shape{setup};
  shape.thread_lanes = shape.width_multiple = 32;
  shape.step_multiple = SlicedXoroshiro::steps;
  shape.drain = 0.02;
  kernels.wide = {{symbol(xoroshiro_filter<true>), any, any, any}, {}, 128, shape, 60};
  return kernels;
}

}  // namespace rngcount::gpu
