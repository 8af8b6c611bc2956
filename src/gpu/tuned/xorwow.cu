// The choice among XORWOW's kernels. Its state is back in the same registers after five words.
#include "gpu/kernels/starts.cuh"
#include "gpu/kernels/word_scans.cuh"
#include "gpu/tuned/kernels.hpp"
#include "gpu/tuned/xorwow_scans.cuh"

namespace rngcount::gpu {

GeneratorKernels choose_kernels(Xorwow, const KernelQuery& query) {
  LaneSetup setup = state_setup<Xorwow>();
  auto kernels = word_kernels<SteppedSources<PlainStepper<Xorwow>, 5, 30>>("rng/xorwow.hpp", setup);
  if (!query.streams.is_regular()) return kernels;

  const Symbol one = symbol(xorwow_filter<true>);
  const Symbol many = symbol(xorwow_filter<false>);
  setup.cost = 800;  // in the filter's steps, which are much faster
  LaunchShape shape{setup};
  shape.thread_lanes = shape.width_multiple = 32;
  shape.step_multiple = 5;
  shape.drain = 0.1;
  kernels.wide = {
      {one, one, many, many},
      {symbol(xorwow_thresholds<1>), symbol(xorwow_thresholds<2>), symbol(xorwow_thresholds<4>)},
      128,
      shape,
      60};
  return kernels;
}

}  // namespace rngcount::gpu
