// The scan for rare MRG32k3a words, as a product of byte matrices on the tensor cores.
//
// The word at position p of a stream with state x, y is (a.x mod m1) - (b.y mod m2), modulo m1,
// where a and b depend on p alone. As a fraction of m1 that is
//   F = a.x / m1 - b.y / m2  (mod 1),
// plus less than (m1 - m2) / m1. F is linear in the state's 24 bytes, so with each coefficient
// rounded to 24 bits it is three products of byte matrices: streams by bytes, times bytes by
// positions. A 25th byte, which is 1, centres the error of that rounding, and three more add any
// number to F.
//
// The top 16 bits of F go to running maxima. About one sample in 2^13 passes, and the warp then
// works out exactly, one to a thread, the 32 samples that the same thread saw in that pass.
#pragma once

#include "gpu/kernels/filter.cuh"
#include "rng/mrg32k3a.hpp"

namespace rngcount::gpu {

struct MrgTable {
  static constexpr u32 positions = 1024;  // after which the states jump
  static constexpr u32 columns = 8;       // the positions of one product
  static constexpr int limbs = 3;

  // For each product and each thread of a warp, its two words of the right-hand matrix of a limb.
  // The last product is read ahead and not used.
  uint2 fractions[positions / columns + 1][limbs][32];
  Mrg32k3a::Jump jumps[positions];  // to just after each position; the last rows are a and b

  // Scaled to 2^32, the rounded F lies between the word less `below` and the word plus `above`.
  u32 below, above;
};

__device__ MrgTable mrg_table;

// Multiplies 16 x 32 bytes by 32 x 8 bytes.
RNGCOUNT_DEVICE void multiply_bytes(u32 (&product)[4], const u32 (&left)[4], uint2 right) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7},"
      " {%8, %9}, {%10, %10, %10, %10};"
      : "=r"(product[0]), "=r"(product[1]), "=r"(product[2]), "=r"(product[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right.x), "r"(right.y), "r"(0));
#else
  // Only a build for older cards, run on a newer one, gets here.
  const u32 me = threadIdx.x % 32;
  for (u32 k = 0; k < 4; ++k) {
    product[k] = 0;
    for (u32 word = 0; word < 8; ++word) {
      const u32 of_row = __shfl_sync(all_lanes, left[word / 4 * 2 + k / 2], me / 4 * 4 + word % 4);
      const u32 of_column =
          __shfl_sync(all_lanes, word < 4 ? right.x : right.y, (me % 4 * 2 + k % 2) * 4 + word % 4);
      product[k] = __dp4a(of_row, of_column, product[k]);
    }
  }
#endif
}

// Watches 24-bit fractions through their top 16 bits. With several windows, two share a register.
template <int Windows>
class FractionWatch {
 public:
  RNGCOUNT_DEVICE explicit FractionWatch(const FilterArguments& args) {
    const u32 below = mrg_table.below, above = mrg_table.above;
    addend = Windows == 1 ? (args.windows[0].bias() - above) >> 8 : 0;
#pragma unroll
    for (int k = 0; k < Windows; ++k) {
      // The bias moves the widened window to the top. Its dropped bits can only lower a sum.
      const u32 bias = args.windows[k].bias() - above;
      const u32 dropped = Windows == 1 ? bias & 0xFF : bias & 0xFFFF;
      bias_[k] = opaque((bias >> 16) * 0x10001);
      threshold_[k] = opaque((args.windows[k].threshold() - above - below - dropped) >> 16);
    }
  }

  RNGCOUNT_DEVICE void see(const u32 (&high)[4], const u32 (&middle)[4], const u32 (&low)[4]) {
#pragma unroll
    for (int j = 0; j < 4; j += 2) {
      // The high halves of these two are of no use.
      const u32 a = high[j] * 256 + middle[j] + (low[j] >> 8);
      const u32 b = high[j + 1] * 256 + middle[j + 1] + (low[j + 1] >> 8);
#pragma unroll
      for (int k = 0; k < Windows; ++k) {
        top_[k] = Windows == 1 ? __vimax3_u16x2(top_[k], a, b)
                               : __viaddmax_u16x2(__byte_perm(a, b, 0x5410), bias_[k], top_[k]);
      }
    }
  }

  RNGCOUNT_DEVICE bool take_alarm() {
    bool any = false;
#pragma unroll
    for (int k = 0; k < Windows; ++k) {
      any |= max(Windows == 1 ? 0 : top_[k] >> 16, top_[k] & 0xFFFF) >= threshold_[k];
      top_[k] = 0;
    }
    return any;
  }

  u32 addend;  // the bias of a single window, which the products add for nothing

 private:
  u32 bias_[Windows], threshold_[Windows];
  u32 top_[Windows] = {};
};

struct MrgFilterShape {
  // A warp has this many matrices of 16 lanes, so each of its threads sees 32 samples in a pass.
  static constexpr u32 matrices = 8, warp_lanes = 16 * matrices, threads = 128;
};

template <int Windows>
__global__ void __launch_bounds__(MrgFilterShape::threads, 1)
    mrg_filter(const __grid_constant__ FilterArguments args) {
  constexpr u32 matrices = MrgFilterShape::matrices, warp_lanes = MrgFilterShape::warp_lanes;
  __shared__ Mrg32k3a block_states[MrgFilterShape::threads / 32][warp_lanes];
  Mrg32k3a* const states = block_states[threadIdx.x / 32];
  const Lanes& lanes = args.lanes;
  const u32 me = threadIdx.x % 32, first_lane = thread_id() / 32 * warp_lanes;
  if (first_lane >= lanes.count) return;
  for (u32 k = me; k < warp_lanes; k += 32)
    states[k] = static_cast<const Mrg32k3a*>(lanes.starts)[min(first_lane + k, lanes.count - 1)];

  // A thread holds words me % 4 and me % 4 + 4 of rows me / 4 and me / 4 + 8 of a matrix, and gets
  // the products of those rows in columns 2 * (me % 4) and the next.
  const auto check_sample = [&](u32 thread, u32 first_step, u32 product) {
    const u32 row = me / 4 * 16 + thread / 4 + me / 2 % 2 * 8;
    const u32 position = product * MrgTable::columns + thread % 4 * 2 + me % 2;
    const Mrg32k3a after = mrg_table.jumps[position](states[row]);
    const u32 word = Mrg32k3a::combine(after.first.x[2], after.second.x[2]);
    const u32 lane = first_lane + row;
    if (is_in_a_window(args, word) && lane < lanes.count)
      append(args.candidates,
             {{lanes.stream(lane), lanes.begin(lane) + first_step + position}, word});
  };

  FractionWatch<Windows> watch(args);
  for (u32 step = 0; step < lanes.segment_steps; step += MrgTable::positions) {
    __syncwarp();
    u32 bytes[matrices][4];
#pragma unroll
    for (u32 k = 0; k < 4 * matrices; ++k) {
      const u32 word = me % 4 + k / 2 % 2 * 4;
      const auto* const words =
          reinterpret_cast<const u32*>(states + k / 4 * 16 + k % 2 * 8 + me / 4);
      bytes[k / 4][k % 4] = word < 6 ? words[word] : word == 6 ? 1 : watch.addend;
    }
    uint2 next[MrgTable::limbs];
    const auto read_fractions = [&](u32 product) {
#pragma unroll
      for (int limb = 0; limb < MrgTable::limbs; ++limb)
        next[limb] = __ldg(&mrg_table.fractions[product][limb][me]);
    };
    read_fractions(0);
    const u32 products = min(lanes.segment_steps - step, MrgTable::positions) / MrgTable::columns;
#pragma unroll 2
    for (u32 product = 0; product < products; ++product) {
      const uint2 fractions[] = {next[0], next[1], next[2]};
      read_fractions(product + 1);
#pragma unroll
      for (const auto& matrix : bytes) {
        u32 high[4], middle[4], low[4];
        multiply_bytes(high, matrix, fractions[2]);
        multiply_bytes(middle, matrix, fractions[1]);
        multiply_bytes(low, matrix, fractions[0]);
        watch.see(high, middle, low);
      }
#pragma unroll 1
      for (u32 alarms = __ballot_sync(all_lanes, watch.take_alarm()); alarms != 0;
           alarms &= alarms - 1) {
        check_sample(__ffs(static_cast<int>(alarms)) - 1, step, product);
        __syncwarp();
      }
    }
    __syncwarp();
#pragma unroll 1
    for (u32 k = me; k < warp_lanes; k += 32)
      states[k] = mrg_table.jumps[MrgTable::positions - 1](states[k]);
  }
}

}  // namespace rngcount::gpu
