// The words of 32 streams in one thread, bit-sliced: plane b has bit b of each stream's word.
#pragma once

#include "gpu/kernels/common.cuh"

namespace rngcount::gpu {

using Planes = u32[32];

// Left to itself, the compiler regroups long chains of logic into more instructions.
template <int Table>
RNGCOUNT_DEVICE u32 logic(u32 a, u32 b, u32 c) {
  u32 result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
}
constexpr int table_a = 0xF0, table_b = 0xCC, table_c = 0xAA;
constexpr int xor_of_three = table_a ^ table_b ^ table_c;
constexpr int a_where_b_equals_c = table_a & ~(table_b ^ table_c);

RNGCOUNT_DEVICE void transpose(Planes& matrix) {
#pragma unroll
  for (int level = 4; level >= 0; --level) {
    const int by = 1 << level;
    const u32 mask = 0xFFFFFFFF / ((1U << by) + 1);
#pragma unroll
    for (int k = 0; k < 32; ++k) {
      if ((k & by) != 0) continue;
      const u32 swapped = (matrix[k] >> by ^ matrix[k | by]) & mask;
      matrix[k] ^= swapped << by;
      matrix[k | by] ^= swapped;
    }
  }
}

// One stream's word.
RNGCOUNT_DEVICE u32 gather(const Planes& word, int stream) {
  u32 bits = 0;
#pragma unroll
  for (int b = 31; b >= 0; --b) bits = __funnelshift_l(word[b] << (31 - stream), bits, 1);
  return bits;
}

}  // namespace rngcount::gpu
