// Reduce-by-key that never stores a sample. A block gathers what it can in shared memory, and adds
// that to the tile's GroupTable when it ends.
#pragma once

#include "gpu/kernels/bit_counts.cuh"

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
  u32 nans = 0;
  Sum sum{};
  double min = infinity();
  double max = -infinity();

  RNGCOUNT_DEVICE void add(const Values& other) {
    nans += other.nans;
    sum.add(other.sum);
    min = fmin(min, other.min);
    max = fmax(max, other.max);
  }
};

template <bool Valued>
RNGCOUNT_DEVICE void add_group(const GroupTable& table, i64 key, u32 count, Values values) {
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

template <bool Valued>
__noinline__ __device__ void add_sample(const GroupTable& table, i64 key, double x) {
  add_group<Valued>(table, key, 1, x != x ? Values{1} : Values{0, {x, 0}, x, x});
}

// With only one key, a thread keeps its group in registers.
template <bool Valued>
class OneGroup {
 public:
  RNGCOUNT_DEVICE explicit OneGroup(const EvaluateArguments& args) : table_(args.groups) {}

  RNGCOUNT_DEVICE void add(i64, double value) {
    ++count_;
    if (value != value) return static_cast<void>(++values_.nans);
    recent_ += value;
    values_.min = value < values_.min ? value : values_.min;
    values_.max = value > values_.max ? value : values_.max;
  }
  RNGCOUNT_DEVICE void flush() {
    if constexpr (Valued) values_.sum.add(recent_);
    recent_ = 0;
  }
  RNGCOUNT_DEVICE void finish() {
    for (int by = 16; by > 0; by /= 2) {
      count_ += from_lane(count_, by);
      values_.add({from_lane(values_.nans, by), from_lane(values_.sum, by),
                   from_lane(values_.min, by), from_lane(values_.max, by)});
    }
    if (threadIdx.x % 32 == 0 && count_ != 0)
      add_group<Valued>(table_, table_.first_key, count_, values_);
  }

 private:
  const GroupTable& table_;
  u32 count_ = 0;
  double recent_ = 0;
  Values values_;
};

// Each slot has `Copies` copies, which the threads share out, so that they seldom meet in a bank
// or on an address. If `Tagged`, a slot belongs to the first key that hashes to it, and other keys
// go to the GroupTable, by way of BitCounts<Keys, Bits>; if not, there is a slot for every possible
// key.
//
// Shared memory adds only 32-bit integers without a retry loop, so values are summed in fixed
// point, as two such halves. Adding GroupTable::magic leaves a value's multiple of the unit in the
// low bits. One that is too large for that, or would lose more than 2^-41 of itself, is added as a
// double.
template <bool Valued, bool Tagged, u32 Slots, u32 Copies, u32 Keys = 0, u32 Bits = 0>
class SharedGroups {
 public:
  RNGCOUNT_DEVICE explicit SharedGroups(const EvaluateArguments& args) : table_(args.groups) {
    for (u32 k = threadIdx.x; k < cells; k += blockDim.x) {
      counts()[k] = 0;
      if (Tagged && k < Slots) tags()[k] = 0;
      if constexpr (Valued) {
        extremes()[k] = {infinity(), -infinity()};
        highs()[k] = lows()[k] = 0;
        nans()[k] = fixed_lows()[k] = 0;
        fixed_highs()[k] = high_zero;
      }
    }
    __syncthreads();
  }

  RNGCOUNT_DEVICE void add(i64 key, double value) {
    u32 slot = low_half(key);
    if constexpr (Tagged) {
      const u64 tag = GroupTable::tag_of(key);
      slot = __umulhi(key_hash(tag), Slots);
      u64 owner = peek(tags() + slot);
      if (owner == 0) owner = compare_and_swap(tags() + slot, 0, tag);
      if (tag == 0 || (owner != tag && owner != 0)) return pass_on(key, value);
    }
    u32* const count = own_counts_[slot];
    atomicAdd(count, 1);
    if constexpr (Valued) {
      const double shifted = value + table_.magic;
      const u32 high = __double2hiint(shifted) - least_high_;
      const bool fits = (high < 1 << 20) &
                        ((shifted - table_.magic == value) | (fabs(value) >= table_.least_rounded));
      const double2 seen = peek_pair(own_extremes_[slot]);
      if (!(add_fixed(count, __double2loint(shifted), high, fits) && value >= seen.x &&
            value <= seen.y)) {
        add_slowly((slot - first_slot_) * Copies + threadIdx.x % Copies, value, fits,
                   table_.unit());
      }
    }
  }

  RNGCOUNT_DEVICE void flush() {}

  RNGCOUNT_DEVICE void finish() {
    __syncthreads();
    for (u32 slot = threadIdx.x; slot < Slots; slot += blockDim.x) {
      u32 count = 0;
      Values values;
#pragma unroll 1
      for (u32 cell = slot * Copies; cell < (slot + 1) * Copies; ++cell) {
        count += counts()[cell];
        if constexpr (Valued) {
          values.add({nans()[cell],
                      {highs()[cell], lows()[cell]},
                      extremes()[cell].x,
                      extremes()[cell].y});
          values.sum.add(fixed_lows()[cell] * table_.unit());
          values.sum.add(high_part(fixed_highs()[cell], table_.unit()));
        }
      }
      const i64 key = Tagged ? GroupTable::key_of(tags()[slot]) : table_.first_key + slot;
      if (count != 0) add_group<Valued>(table_, key, count, values);
    }
    bit_counts_.empty(
        [&](u32 k, u32 count) { add_group<false>(table_, table_.first_key + k, count, {}); });
  }

 private:
  static constexpr u32 cells = Slots * Copies, valued_cells = Valued ? cells : 0;
  static constexpr u32 high_zero = 1 << 30;

  // This thread's copy of each slot of an array, one multiply-add away.
  template <class T>
  struct OwnCopy {
    u32 address;

    RNGCOUNT_DEVICE OwnCopy(T* array, u32 first_slot)
        : address(opaque(shared_address(array) +
                         u32{sizeof(T)} * (threadIdx.x % Copies - first_slot * Copies))) {}
    RNGCOUNT_DEVICE T* operator[](u32 slot) const {
      return at_shared<T>(address + slot * u32{sizeof(T) * Copies});
    }
  };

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
  RNGCOUNT_DEVICE static u32* fixed_lows() { return counts() + cells; }
  RNGCOUNT_DEVICE static u32* fixed_highs() { return counts() + 2 * cells; }

  RNGCOUNT_DEVICE void pass_on(i64 key, double x) const {
    if constexpr (Valued) {
      add_sample<true>(table_, key, x);
    } else if (table_.used != nullptr) {
      add_sample<false>(table_, key, x);
    } else if (const u32 count = bit_counts_.add(low_half(key) - low_half(table_.first_key))) {
      atomic_add(table_.cell(GroupTable::count, find_slot(table_, key)), count);
    }
  }

  // Adds `high` - 2^19 and `low` to the halves that lie after `count`, if `fits`. False if it did
  // not, or the high half has strayed 2^30 from where it starts.
  RNGCOUNT_DEVICE static bool add_fixed(u32* count, u32 low, u32 high, bool fits) {
    low = fits ? low : 0;
    high = fits ? high : 1 << 19;
    asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, -0x80000; }"
        : "+r"(high)
        : "r"(atomicAdd(count + cells, low)), "r"(low));
    return static_cast<i32>(atomicAdd(count + 2 * cells, high)) >= 0 && fits;
  }

  RNGCOUNT_DEVICE static double high_part(u32 half, double unit) {
    return static_cast<i32>(half - high_zero) * 0x1p32 * unit;
  }

  RNGCOUNT_DEVICE static double2 peek_pair(const double2* cell) {
    double2 pair;
    asm volatile("ld.volatile.shared.v2.f64 {%0, %1}, [%2];"
                 : "=d"(pair.x), "=d"(pair.y)
                 : "r"(shared_address(cell)));
    return pair;
  }

  // What few samples need: a new extreme, a sum in doubles, or a fixed-point sum emptied into that.
  __noinline__ __device__ static void add_slowly(u32 cell, double value, bool added, double unit) {
    if (value != value) return static_cast<void>(atomicAdd(nans() + cell, 1));
    const auto add = [&](double x) { atomic_add(highs() + cell, lows() + cell, x); };
    if (!added) add(value);
    if (peek(fixed_highs() + cell) >= 2 * high_zero) {
      add(high_part(atomicExch(fixed_highs() + cell, high_zero), unit));
    }
    double2* const extremes = SharedGroups::extremes() + cell;
    const auto replace = [&](double* extreme, double seen) {
      compare_and_swap(reinterpret_cast<u64*>(extreme), __double_as_longlong(seen),
                       __double_as_longlong(value));
    };
    for (double seen; value < (seen = peek(&extremes->x));) replace(&extremes->x, seen);
    for (double seen; value > (seen = peek(&extremes->y));) replace(&extremes->y, seen);
  }

  const GroupTable& table_;
  const BitCounts<Keys, Bits> bit_counts_{counts() + cells};
  const u32 least_high_ = opaque(__double2hiint(table_.magic) - (1 << 19));
  const u32 first_slot_ = Tagged ? 0 : low_half(table_.first_key);
  const OwnCopy<u32> own_counts_{counts(), first_slot_};
  const OwnCopy<double2> own_extremes_{extremes(), first_slot_};
};

}  // namespace rngcount::gpu
