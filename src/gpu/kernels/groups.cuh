// Reduce-by-key that never stores a sample. A block gathers what it can in shared memory, and adds
// that to the tile's GroupTable when it ends.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

RNGCOUNT_DEVICE double infinity() { return __longlong_as_double(0x7FF0000000000000); }

RNGCOUNT_DEVICE u64 compare_and_swap(u64* cell, u64 expected, u64 value) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(cell), expected, value);
}

RNGCOUNT_DEVICE u32 key_hash(u64 tag) { return high_half((tag ^ tag >> 32) * 0x9E3779B97F4A7C15); }

// The key's slot, or `table.slots` if a hashed table is too full to give it one.
RNGCOUNT_DEVICE u64 find_slot(const GroupTable& table, i64 key) {
  if (table.used == nullptr) return static_cast<u64>(key) - static_cast<u64>(table.first_key);
  const u64 hashed_slots = table.slots - 1;
  const u64 tag = GroupTable::tag_of(key);
  if (tag == 0) return hashed_slots;
  for (u64 slot = key_hash(tag) * hashed_slots >> 32;; slot = (slot + 1) & (hashed_slots - 1)) {
    u64* const cell = table.cell(GroupTable::tag, slot);
    u64 found = peek(cell);
    if (found == tag) return slot;
    if (peek(table.used) > hashed_slots / 2) return table.slots;
    if (found != 0) continue;
    found = compare_and_swap(cell, 0, tag);
    if (found == 0) atomic_add(table.used, 1);
    if (found == 0 || found == tag) return slot;
  }
}

struct Values {
  u32 nans;
  Sum sum;
  double min, max;  // +inf and -inf if all are NaN
};

template <bool Valued>
__noinline__ __device__ void add_group(const GroupTable& table, i64 key, u32 count, Values values) {
  const u64 slot = find_slot(table, key);
  if (slot == table.slots) return;
  atomic_add(table.cell(GroupTable::count, slot), count);
  if constexpr (Valued) {
    if (values.nans != 0) atomic_add(table.cell(GroupTable::nans, slot), values.nans);
    auto* const low = reinterpret_cast<double*>(table.cell(GroupTable::sum_low, slot));
    atomic_add(reinterpret_cast<double*>(table.cell(GroupTable::sum_high, slot)), low,
               values.sum.high);
    if (values.sum.low != 0) atomicAdd(low, values.sum.low);
    const auto rank = [](double x) { return GroupTable::rank(__double_as_longlong(x + 0.0)); };
    atomic_raise(table.cell(GroupTable::min, slot), ~rank(values.min));
    atomic_raise(table.cell(GroupTable::max, slot), rank(values.max));
  }
}

// Each slot has `Copies` copies, which the threads of a warp take in turn, so that they seldom meet
// in a bank or on an address. If `Tagged`, a slot belongs to the first key that hashes to it, and
// other keys go straight to the GroupTable; if not, there is a slot for every possible key.
template <bool Valued, bool Tagged, u32 Slots, u32 Copies>
class SharedGroups {
 public:
  RNGCOUNT_DEVICE explicit SharedGroups(const EvaluateArguments& args) : table_(args.groups) {
    for (u32 k = threadIdx.x; k < cells; k += blockDim.x) {
      counts()[k] = 0;
      if (Tagged && k < Slots) tags()[k] = 0;
      if constexpr (Valued) {
        extremes()[k] = {infinity(), -infinity()};
        highs()[k] = lows()[k] = 0;
        nans()[k] = 0;
      }
    }
    __syncthreads();
  }

  RNGCOUNT_DEVICE void add(i64 key, double value) {
    u32 slot = low_half(key) - low_half(table_.first_key);
    if constexpr (Tagged) {
      const u64 tag = GroupTable::tag_of(key);
      slot = __umulhi(key_hash(tag), Slots);
      u64 owner = peek(tags() + slot);
      if (owner == 0) owner = compare_and_swap(tags() + slot, 0, tag);
      if (tag == 0 || (owner != tag && owner != 0))
        return add_group<Valued>(table_, key, 1, of(value));
    }
    const u32 cell = slot * Copies + threadIdx.x % Copies;
    atomicAdd(counts() + cell, 1);
    if constexpr (Valued) {
      const double2 seen = peek_extremes(cell);
      if (!(value >= seen.x && value <= seen.y)) {
        if (value != value) return static_cast<void>(atomicAdd(nans() + cell, 1));
        stretch(&extremes()[cell].x, value, [](double a, double b) { return a < b; });
        stretch(&extremes()[cell].y, value, [](double a, double b) { return a > b; });
      }
      atomic_add(highs() + cell, lows() + cell, value);
    }
  }

  RNGCOUNT_DEVICE void finish() {
    __syncthreads();
    for (u32 slot = threadIdx.x; slot < Slots; slot += blockDim.x) {
      u32 count = 0;
      Values values{0, {}, infinity(), -infinity()};
      for (u32 cell = slot * Copies; cell < (slot + 1) * Copies; ++cell) {
        count += counts()[cell];
        if constexpr (Valued) {
          values.nans += nans()[cell];
          values.sum.add(Sum{highs()[cell], lows()[cell]});
          values.min = fmin(values.min, extremes()[cell].x);
          values.max = fmax(values.max, extremes()[cell].y);
        }
      }
      const i64 key = Tagged ? GroupTable::key_of(tags()[slot]) : table_.first_key + slot;
      if (count != 0) add_group<Valued>(table_, key, count, values);
    }
  }

 private:
  static constexpr u32 cells = Slots * Copies, valued_cells = Valued ? cells : 0;

  // The arrays, in the order in which they lie. `group_code` on the host adds up their sizes.
  RNGCOUNT_DEVICE static double2* extremes() {
    extern __shared__ double2 group_memory[];
    return group_memory;
  }
  RNGCOUNT_DEVICE static double* highs() {
    return reinterpret_cast<double*>(extremes() + valued_cells);
  }
  RNGCOUNT_DEVICE static double* lows() { return highs() + valued_cells; }
  RNGCOUNT_DEVICE static u64* tags() { return reinterpret_cast<u64*>(lows() + valued_cells); }
  RNGCOUNT_DEVICE static u32* nans() {
    return reinterpret_cast<u32*>(tags() + (Tagged ? Slots : 0));
  }
  RNGCOUNT_DEVICE static u32* counts() { return nans() + valued_cells; }

  RNGCOUNT_DEVICE static Values of(double x) {
    return x != x ? Values{1, {}, infinity(), -infinity()} : Values{0, {x, 0}, x, x};
  }

  RNGCOUNT_DEVICE static double2 peek_extremes(u32 cell) {
    double2 pair;
    asm volatile("ld.volatile.shared.v2.f64 {%0, %1}, [%2];"
                 : "=d"(pair.x), "=d"(pair.y)
                 : "r"(static_cast<u32>(__cvta_generic_to_shared(extremes() + cell))));
    return pair;
  }

  template <class Beyond>
  RNGCOUNT_DEVICE static void stretch(double* extreme, double value, Beyond beyond) {
    for (double seen = peek(extreme); beyond(value, seen); seen = peek(extreme)) {
      compare_and_swap(reinterpret_cast<u64*>(extreme), __double_as_longlong(seen),
                       __double_as_longlong(value));
    }
  }

  const GroupTable& table_;
};

}  // namespace rngcount::gpu
