// The launches that list the words of a tile that lie in a few narrow windows.
#pragma once

#include "gpu/launches.hpp"

namespace rngcount::gpu {

class RareFilter {
 public:
  // The windows have at most Bins::rare_words words in all.
  RareFilter(Context& context, const Job& job, std::vector<Window> windows);

  // The most words of a tile whose candidates are all but sure to fit a list of hits.
  u64 most_words() const;

  // After each launch, `take` must launch the kernel that reads its candidates. `overflow` is a
  // zeroed cell on the device.
  void run(const Tile& tile, u64* overflow,
           const std::function<void(const Streams&, const Filtered&)>& take);

 private:
  Context& context_;
  const Job& job_;
  std::vector<Window> windows_;
  GeneratorKernels kernels_;
  Function word_kernel_, wide_kernel_;
  Buffer count_;
};

}  // namespace rngcount::gpu
