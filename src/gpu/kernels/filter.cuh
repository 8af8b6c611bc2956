// What the scans for rare words share: a cheap test of many words, and the list of those that pass.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

RNGCOUNT_DEVICE bool is_in_a_window(const FilterArguments& args, u32 word) {
  bool inside = false;
  for (const Window& window : args.windows) inside |= window.contains(word);
  return inside;
}

// Lists the word if it is in a window.
RNGCOUNT_DEVICE void offer(const FilterArguments& args, Place at, u32 word) {
  if (is_in_a_window(args, word)) append(args.candidates, {at, word});
}

// Shares the candidates that lie in their launch's tile among all threads.
template <class Visit>
RNGCOUNT_DEVICE void for_each_candidate(const Filtered& filtered, const Visit& visit) {
  const u64 size = *filtered.candidates.size;
  if (size > filtered.candidates.capacity) {
    if (thread_id() == 0) *filtered.overflow = 1;
    return;
  }
  for (u64 k = thread_id(); k < size; k += gridDim.x * blockDim.x) {
    const Candidate candidate = filtered.candidates.items[k];
    if (filtered.tile.contains(candidate.at)) visit(candidate);
  }
}

// Running maxima that tell whether any word seen was in a window. `Windows` is 0 for one window
// that ends at the top, where a word costs half an instruction. The windows share at least
// `Chains` maxima, so that an instruction need not wait for the one before.
template <int Windows, int Chains = 1>
class WindowWatch {
 public:
  RNGCOUNT_DEVICE explicit WindowWatch(const FilterArguments& args) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      bias_[k] = Windows == 0 ? 0 : opaque(args.windows[k].bias());
      threshold_[k] = opaque(args.windows[k].threshold());
    }
  }

  RNGCOUNT_DEVICE void see(u32 a, u32 b, int chain = 0) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      u32& top = top_[k][chain % chains];
      top = Windows == 0 ? __vimax3_u32(top, a, b)
                         : __viaddmax_u32(b, bias_[k], __viaddmax_u32(a, bias_[k], top));
    }
  }

  // Whether any word was in a window since the last call.
  RNGCOUNT_DEVICE bool take_alarm() {
    bool any = false;
#pragma unroll
    for (int k = 0; k < count; ++k) {
      u32 greatest = 0;
#pragma unroll
      for (u32& top : top_[k]) {
        greatest = max(greatest, top);
        top = 0;
      }
      any |= greatest >= threshold_[k];
    }
    return any;
  }

 private:
  static constexpr int count = Windows == 0 ? 1 : Windows, chains = (Chains + count - 1) / count;

  u32 bias_[count], threshold_[count];
  u32 top_[count][chains] = {};
};

}  // namespace rngcount::gpu
