#include "common/curand_host.hpp"

#if RNGCOUNT_HAS_CUDA
#include <cuda_runtime.h>
#define QUALIFIERS static inline __host__ __device__
#include <curand_kernel.h>
#endif

namespace rngcount::test {
namespace {

#if RNGCOUNT_HAS_CUDA

curandStatePhilox4_32_10_t blank_state(Philox) { return {}; }
curandStateXORWOW_t blank_state(Xorwow) { return {}; }
curandStateMRG32k3a_t blank_state(Mrg32k3a) { return {}; }

template <class G>
auto word_source(const Streams& streams, u64 stream, u64 word) {
  auto state = blank_state(G{});
  curand_init(streams.seed_of(stream), streams.subsequence_of(stream), streams.offset + word,
              &state);
  return [state]() mutable {
    if constexpr (std::is_same_v<G, Mrg32k3a>) {
      return static_cast<u32>(curand_MRG32k3a(&state));
    } else {
      return curand(&state);
    }
  };
}

#else

template <class G>
auto word_source(const Streams& streams, u64 stream, u64 word) {
  return [state = state_at<G>(streams, stream, word)]() mutable { return state.next(); };
}

#endif

}  // namespace

std::vector<u32> oracle_words(Generator generator, const Streams& streams, u64 stream,
                              u64 first_word, std::size_t count) {
  std::vector<u32> words(count);
  if (count == 0) return words;
  with_generator(generator, [&]<class G>(G) {
    std::ranges::generate(words, word_source<G>(streams, stream, first_word));
  });
  return words;
}

}  // namespace rngcount::test
