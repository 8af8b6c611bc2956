// What the GPU peers share: checked calls, timing, and cuRAND's fastest way through a stream.
#pragma once

#include <limits>

#include "curand_streams.hpp"

namespace rngcount::peers {

void add_count_kernels(Peers& peers);
void add_code_kernels(Peers& peers);
void add_tally_kernels(Peers& peers);
void add_library_calls(Peers& peers);

using Counter = unsigned long long;  // what atomicAdd takes

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Device memory, zeroed.
template <class T>
class Buffer {
 public:
  explicit Buffer(u64 size) : size_(size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)));
    memory_.reset(memory);
    check(cudaMemset(memory, 0, size * sizeof(T)));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  u64 size_;
  std::unique_ptr<void, decltype(&cudaFree)> memory_{nullptr, cudaFree};
};

template <class Launch>
double device_seconds(Launch launch) {
  check(cudaDeviceSynchronize());
  return seconds_of([&] {
    launch();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  });
}

__device__ inline u32 thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline void add_to(u64* total, u64 amount) {
  if (amount != 0) atomicAdd(reinterpret_cast<Counter*>(total), amount);
}

template <class State>
constexpr bool is_philox = std::is_same_v<State, Philox>;

template <class State>
__global__ void set_up(u64 seed, State* states) {
  curand_init(seed, thread_id(), 0, &states[thread_id()]);
}

// Where a tuned kernel finds its stream. Philox starts in the kernel, so that the compiler sees a
// counter of 0; the others start in a kernel of their own, which saves registers.
template <class State>
struct Streams {
  u64 seed;
  State* states;

  __device__ State mine() const {
    if constexpr (is_philox<State>) {
      Philox state;
      curand_init(seed, thread_id(), 0, &state);
      return state;
    } else {
      return states[thread_id()];
    }
  }
};

// Times the set-up of the streams and launch(streams).
template <class State, class Launch>
double seconds_with_streams(const Run& run, Launch launch) {
  require_default_streams(run);
  const Buffer<State> states(is_philox<State> ? 1 : run.streams());
  return device_seconds([&] {
    if constexpr (!is_philox<State>) set_up<<<run.blocks, run.threads>>>(run.seed, states.data());
    launch(Streams<State>{run.seed, states.data()});
  });
}

// Every thread has `each` samples, and the first `longer` threads one more.
template <class Index>
struct Share {
  Index each;
  u32 longer;

  explicit Share(const Run& run)
      : each(static_cast<Index>(run.n / run.streams())),
        longer(static_cast<u32>(run.n % run.streams())) {}

  __device__ u32 extra() const { return thread_id() < longer ? 1 : 0; }
};

// Calls launch(share) with 32-bit indices, which are faster, where they suffice.
template <class Launch>
void with_share(const Run& run, Launch launch) {
  if (run.samples_of(0) < std::numeric_limits<u32>::max() / 2) {
    launch(Share<u32>(run));
  } else {
    launch(Share<u64>(run));
  }
}

template <DrawKind Kind>
RNGCOUNT_PEER auto draw_four(Philox& state) {
  if constexpr (Kind == DrawKind::word)
    return curand4(&state);
  else if constexpr (Kind == DrawKind::uniform)
    return curand_uniform4(&state);
  else
    return curand_normal4(&state);
}

// Calls visit(values) for each of this thread's samples. Philox gives four values a call. The
// others are unrolled 30 times, a multiple of both state lengths, so that the state never moves.
template <DrawKind Kind, int Draws, class State, class Index, class Visit>
RNGCOUNT_PEER void for_each_sample(Streams<State> streams, Share<Index> share, Visit visit) {
  State state = streams.mine();
  if constexpr (is_philox<State>) {
    const auto visit_four = [&](u32 wanted) {
      Value<Kind> values[4 * Draws];
#pragma unroll
      for (int j = 0; j < 4 * Draws; j += 4) {
        const auto four = draw_four<Kind>(state);
        values[j] = four.x, values[j + 1] = four.y, values[j + 2] = four.z, values[j + 3] = four.w;
      }
#pragma unroll
      for (u32 j = 0; j < 4; ++j) {
        if (j < wanted) visit(values + j * Draws);
      }
    };
#pragma unroll(Draws < 4 ? 4 / Draws : 1)
    for (Index i = 0; i < share.each / 4; ++i) visit_four(4);
    visit_four(share.each % 4 + share.extra());
  } else {
    const auto visit_one = [&] {
      Value<Kind> values[Draws];
      for (auto& value : values) value = draw_one<Kind>(state);
      visit(values);
    };
#pragma unroll(30 / Draws)
    for (Index i = 0; i < share.each; ++i) visit_one();
    if (share.extra() != 0) visit_one();
  }
}

}  // namespace rngcount::peers
