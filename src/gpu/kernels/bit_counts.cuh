// The low bits of the counts of very many keys, in shared memory.
//
// Atomics on the GroupTable are far slower than drawing, and shared memory has only a bit or two
// for each of a million keys. So it holds the lowest bits of each count, in planes. A sample flips
// its key's bit in the first plane; if that was set, the carry flips the bit in the next. Only a
// carry out of the last plane goes to the table, so each plane halves the table's atomics.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

// Plane p has the bits from p * `Keys` on. The last plane stops short if `Bits` ends within it.
// Both numbers are multiples of 32.
template <u32 Keys, u32 Bits>
class BitCounts {
 public:
  // The block must synchronise after this.
  RNGCOUNT_DEVICE explicit BitCounts(u32* words) : words_(words) {
    for (u32 k = threadIdx.x; k < Bits / 32; k += blockDim.x) words[k] = 0;
  }

  // Counts a sample of the k-th key. Returns what must be added to its count elsewhere.
  RNGCOUNT_DEVICE u32 add(u32 k) const {
    const u32 bit = 1U << k % 32;
    u32 carry = 1;
#pragma unroll
    for (u32 first = 0; first < Bits; first += Keys, carry *= 2) {
      if (first + Keys > Bits && first + k >= Bits) break;
      if ((atomicXor(words_ + first / 32 + k / 32, bit) & bit) == 0) return 0;
    }
    return carry;
  }

  // Shares the keys among the block's threads, and calls `take(k, count)` for those with a count.
  template <class Take>
  RNGCOUNT_DEVICE void empty(const Take& take) const {
    for (u32 k = threadIdx.x; k < min(Keys, Bits); k += blockDim.x) {
      u32 count = 0;
      for (u32 cell = k, plane = 0; cell < Bits; cell += Keys, ++plane)
        count |= (words_[cell / 32] >> k % 32 & 1) << plane;
      if (count != 0) take(k, count);
    }
  }

 private:
  u32* words_;
};

}  // namespace rngcount::gpu
