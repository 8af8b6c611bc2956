// Where a compiled program puts its Outputs, one thread's share of them.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

// Stores samples, for the host to sort and reduce. Programs that group nothing use it too.
struct StoredGroups {
  const EvaluateArguments& args;

  RNGCOUNT_DEVICE void add(i64 key, double value) {
    append(args.batch, {static_cast<u64>(key), static_cast<u64>(__double_as_longlong(value))});
  }
  RNGCOUNT_DEVICE void flush() {}
  RNGCOUNT_DEVICE void finish() {}
};

RNGCOUNT_DEVICE const u64* table_at(const EvaluateArguments& args, int k) {
  return reinterpret_cast<const u64*>(__ldg(reinterpret_cast<const u64*>(args.tables) + k));
}

// A table in shared memory, or in global memory, where it is read through the read-only cache.
struct TableView {
  const u64* entries;
  bool shared;

  RNGCOUNT_DEVICE u64 operator[](u64 k) const { return shared ? entries[k] : __ldg(entries + k); }
};

RNGCOUNT_DEVICE void share_table(u64* shared, const u64* table, u32 size) {
  for (u32 k = threadIdx.x; k < size; k += blockDim.x) shared[k] = table[k];
  __syncthreads();
}

// One predicated instruction, where `count += holds` takes two.
RNGCOUNT_DEVICE void add_one_if(u32 holds, u32& count) {
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }" : "+r"(count) : "r"(holds));
}
RNGCOUNT_DEVICE void add_one_if(u32 holds, u64& count) { count += holds; }

template <class Program, class Counter, class Groups>
struct Sink {
  const EvaluateArguments& args;
  Groups groups{args};
  Counter counts[Program::counted + 1] = {};
  double recent[Program::summed + 1] = {};  // too few terms for rounding to matter
  Sum sums[Program::summed + 1] = {};

  RNGCOUNT_DEVICE void list(Place at, u64 bits) {
    // Past its capacity the list is of no use, and every thread would queue at its counter.
    if (peek(args.hits.size) <= args.hits.capacity)
      append(args.hits, {args.lattice.index(at), bits});
  }

  template <class Bits>
  RNGCOUNT_DEVICE void store(Place at, Bits bits) {
    const Tile& tile = args.whole_tile;
    const u64 cell = (at.turn - tile.turn_begin) * tile.width() + (at.stream - tile.stream_begin);
    static_cast<Bits*>(args.values)[cell] = bits;
  }

  RNGCOUNT_DEVICE void fault(Place at) { atomic_raise(args.first_fault, ~args.lattice.index(at)); }

  RNGCOUNT_DEVICE void flush() {
    groups.flush();
#pragma unroll
    for (int k = 0; k < Program::summed; ++k) {
      sums[k].add(recent[k]);
      recent[k] = 0;
    }
  }

  RNGCOUNT_DEVICE void add_sum(int k, const Sum& sum) const {
    atomic_add(&args.sums[k].high, &args.sums[k].low, sum.high);
    atomicAdd(&args.sums[k].low, sum.low);
  }
};

}  // namespace rngcount::gpu
