#include "common/curand_host.hpp"

#if RNGCOUNT_HAS_CUDA
#include <cuda_runtime.h>
#define QUALIFIERS static inline __host__ __device__
#include <curand_kernel.h>
#endif

namespace rngcount::test {
namespace {

template <class G>
auto word_source(const Streams& streams, u64 stream, u64 word) {
  return [state = state_at<G>(streams, stream, word)]() mutable { return state.next(); };
}

#if RNGCOUNT_HAS_CUDA

// `curand()` gives the raw word, except that it rescales MRG32k3a's.
template <class State>
u32 raw_word(State& state) {
  return curand(&state);
}
u32 raw_word(curandStateMRG32k3a_t& state) { return static_cast<u32>(curand_MRG32k3a(&state)); }

template <class G>
concept InCurand = G::traits.curand_state != nullptr;

template <InCurand G>
auto word_source(const Streams& streams, u64 stream, u64 word) {
  typename G::CurandState state{};
  curand_init(streams.seed_of(stream), streams.subsequence_of(stream),
              streams.offset_of(stream) + word, &state);
  return [state]() mutable { return raw_word(state); };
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
