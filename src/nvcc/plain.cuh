// What a question is compiled with for --kernel reference: the real cuRAND, and a real thread in
// the place of the one in library/curand_marks.cuh.
#pragma once

#include <curand_kernel.h>

#include "job/bookmark.hpp"

namespace rngcount_marks {

using Launch = rngcount::PlainLaunch;

template <class State>
struct Thread {
  const Launch launch;
  const rngcount::u64 lane =
      rngcount::u64{blockIdx.x} * blockDim.x + threadIdx.x - launch.first_thread;
  // The place of this turn's results. It differs between threads, and so stays out of the registers
  // that a warp shares, which a recursive call does not always keep.
  rngcount::u64 at = lane, sample = launch.first_index + (launch.is_one_place ? 0 : lane);

  __forceinline__ __device__ explicit Thread(Launch given) : launch(given) {}

  template <class T, int K>
  __forceinline__ __device__ T parameter() const {
    T value;
    memcpy(&value, launch.parameters + K, sizeof value);
    return value;
  }

  template <class T, int K>
  __forceinline__ __device__ T* table() const {
    return static_cast<T*>(launch.tables[K]);
  }

  __forceinline__ __device__ bool has_samples() const { return lane < launch.width; }

  __forceinline__ __device__ void begin(State& state, long& index, long& thread) {
    index = static_cast<long>(sample);
    thread = static_cast<long>(launch.first_stream + (launch.is_one_place ? 0 : lane));
    if (at >= launch.width) return;
    const rngcount::u64* const start = launch.starts + 3 * lane;
    const rngcount::Bookmark mark =
        launch.marks != nullptr ? launch.marks[lane] : rngcount::Bookmark{};
    curand_init(start[0], start[1], start[2] + mark.position, &state);
    state.boxmuller_flag = static_cast<int>(mark.float_flag);
    state.boxmuller_flag_double = static_cast<int>(mark.double_flag);
    state.boxmuller_extra = __uint_as_float(mark.cached_float);
    state.boxmuller_extra_double = __longlong_as_double(static_cast<long long>(mark.cached_double));
  }

  // K is the Slot of `where`, `key` or `value`.
  template <int K, class T>
  __forceinline__ __device__ void give(T result) {
    rngcount::SampleResults& results = launch.results[at];
    rngcount::u64 bits = 0;
    memcpy(&bits, &result, sizeof result);
    if (K == 5) results.where = static_cast<unsigned>(bits);
    if (K != 5) (K == 6 ? results.key : results.value) = bits;
  }

  // The walk has shown that no sample comes to this.
  __forceinline__ __device__ void give_nothing() {}

  __forceinline__ __device__ bool end(const State&) {
    sample += launch.is_one_place ? 0 : launch.index_step;
    at += launch.width;
    return at < launch.turns * launch.width;
  }
};

}  // namespace rngcount_marks
