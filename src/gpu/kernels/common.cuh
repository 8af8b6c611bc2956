// Small device functions that several kernels use.
#pragma once

#include "gpu/kernels/arguments.hpp"

#define RNGCOUNT_DEVICE __device__ __forceinline__

namespace rngcount::gpu {

constexpr u32 all_lanes = 0xFFFFFFFF;

RNGCOUNT_DEVICE u32 thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

RNGCOUNT_DEVICE u64 atomic_add(u64* cell, u64 value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(cell), value);
}

template <class T>
RNGCOUNT_DEVICE T peek(const T* cell) {
  return *static_cast<const volatile T*>(cell);
}

RNGCOUNT_DEVICE void atomic_raise(u64* cell, u64 value) {
  if (value > peek(cell)) atomicMax(reinterpret_cast<unsigned long long*>(cell), value);
}

// Adds to a Sum. The atomic returns the old value, from which the rounding error follows exactly.
RNGCOUNT_DEVICE void atomic_add(double* high, double* low, double value) {
  const double error = Sum::error(atomicAdd(high, value), value);
  if (fabs(error) > 0) atomicAdd(low, error);
}

template <class T>
RNGCOUNT_DEVICE void append(const List<T>& list, const T& item) {
  const u64 at = atomic_add(list.size, 1);
  if (at < list.capacity) list.items[at] = item;
}

// Runs `work`, and brings the warp's threads together again. An atomic or a call under a
// branch can leave them apart for good, and then each part takes its own instruction slots.
//
// For a mask that is a variable, CUDA 12.0 emits two instructions that wait, and a warp that has
// threads at both hangs. So before CUDA 13 only a whole warp is brought together.
template <class Work>
RNGCOUNT_DEVICE void run_and_rejoin(const Work& work) {
  const u32 threads = __activemask();
  work();
  if constexpr (__CUDACC_VER_MAJOR__ >= 13) {
    __syncwarp(threads);
  } else if (threads == all_lanes) {
    __syncwarp();
  }
}

// The value of the thread whose lane differs in the bits `by`.
template <class T>
RNGCOUNT_DEVICE T from_lane(T value, int by) {
  return __shfl_xor_sync(all_lanes, value, by);
}
RNGCOUNT_DEVICE Sum from_lane(Sum sum, int by) {
  return {from_lane(sum.high, by), from_lane(sum.low, by)};
}

RNGCOUNT_DEVICE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}
template <class T>
RNGCOUNT_DEVICE T* at_shared(u32 address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

// Adds the counts of a whole warp with one atomic.
RNGCOUNT_DEVICE void add_warp_counts(u64* cell, u64 count) {
  for (int by = 16; by > 0; by /= 2) count += from_lane(count, by);
  if (threadIdx.x % 32 == 0 && count != 0) atomic_add(cell, count);
}

// Returns the value, but hides where it came from. The assembler would rather recompute a value in
// every pass of a loop than give it a register, and these loops have no instruction slot to spare.
RNGCOUNT_DEVICE u32 opaque(u32 value) {
  return __shfl_sync(__activemask(), value, threadIdx.x % 32);
}

// A word with a zero above it: as a double, the denormal word * 2^-1074. So the FP64 unit can
// multiply words with no conversion. Each zero is carried along as a variable of its own, which
// keeps it in the odd register of its pair; a literal 0 would cost a move at every use.
struct Padded {
  u32 word;
  u32 zero;

  RNGCOUNT_DEVICE double denormal() const {
    return __hiloint2double(static_cast<int>(zero), static_cast<int>(word));
  }
};

}  // namespace rngcount::gpu
