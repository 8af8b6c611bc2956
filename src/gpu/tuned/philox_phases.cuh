// Many Philox blocks at once, in an order that fills nearly every issue slot.
//
// A thread takes several streams through the same block numbers, so each term of the first two
// rounds is computed once, and 16 products a block remain of 20. The blocks' terms come from a
// table.
//
// A round needs three units: D makes the high products (see philox_rounds.cuh), L the XORs, and I
// the low products. Each takes an instruction every second clock, so any two of them fill the
// slots. But neither I nor L can issue two clocks after a D, because their results would collide,
// and a free mix of the three loses a slot in six to that. Runs of DIDI, DLDL and ILIL lose none.
// So two block numbers go through the rounds one phase apart, and a fence after each phase holds
// the assembler to that order.
//
// The assembler adds moves to this loop at the slightest change, even to the order of statements
// within a phase. scripts/loops counts them.
#pragma once

#include "gpu/tuned/philox_rounds.cuh"

namespace rngcount::gpu {

// A pass takes this many streams through this many blocks. A step of the Lanes is a block. Within a
// launch, neither the block number nor the subsequence carries into its high half.
struct PhiloxPass {
  static constexpr int streams = 8, steps = 2;
  static constexpr u32 threads = 128, terms_ahead = 16;

  RNGCOUNT_DEVICE static u32 first_lane() { return thread_id() * streams; }
  RNGCOUNT_DEVICE static u64 first_stream(const Lanes& lanes) { return lanes.stream(first_lane()); }

  // Counted from the launch's first step.
  RNGCOUNT_DEVICE static u32 first_step(const Lanes& lanes) {
    return low_half(lanes.begin(first_lane()) - lanes.first_step);
  }
};

// One block number of all the streams.
template <bool Fp64>
class PhiloxGroup {
 public:
  using StreamTerms = Philox::StreamTerms[PhiloxPass::streams];

  RNGCOUNT_DEVICE PhiloxGroup() {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      x_[k] = __hiloint2double(Fp64 ? opaque(threadIdx.y) : 0, 0);
      z_[k] = __hiloint2double(Fp64 ? opaque(threadIdx.y) : 0, 0);
    }
  }

  RNGCOUNT_DEVICE void start(const StreamTerms& streams, uint4 terms) {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      x_[k] = with_word(x_[k], streams[k].x ^ terms.x);
      z_[k] = with_word(z_[k], streams[k].z ^ terms.z);
    }
  }

  RNGCOUNT_DEVICE void make_highs(const RoundKeys& keys) {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      old_x_[k] = x_[k];
      old_z_[k] = z_[k];
      x_[k] = high_product(old_z_[k], Philox::multiplier1, keys.scales[1]);
      z_[k] = high_product(old_x_[k], Philox::multiplier0, keys.scales[0]);
    }
  }

  RNGCOUNT_DEVICE void mix(const RoundKeys& keys, int round, const StreamTerms& streams,
                           uint4 terms) {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      x_[k] = mixed(x_[k], round == 2 ? terms.y : y_[k], keys.first[round]);
      z_[k] = mixed(z_[k], round == 2 ? streams[k].w : w_[k], keys.second[round]);
    }
  }

  RNGCOUNT_DEVICE void make_lows() {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      w_[k] = low_product(old_x_[k], Philox::multiplier0);
      y_[k] = low_product(old_z_[k], Philox::multiplier1);
    }
  }

  template <class Look>
  RNGCOUNT_DEVICE void show(u32 step, const Look& look) const {
#pragma unroll
    for (int k = 0; k < size; ++k)
      look(k, step, Philox::Block{{word_of(x_[k]), y_[k], word_of(z_[k]), w_[k]}});
  }

 private:
  static constexpr int size = PhiloxPass::streams;

  RNGCOUNT_DEVICE static u32 word_of(double padded) { return __double2loint(padded); }
  RNGCOUNT_DEVICE static double with_word(double padded, u32 word) {
    return __hiloint2double(__double2hiint(padded), static_cast<int>(word));
  }

  RNGCOUNT_DEVICE static double high_product(double padded, u32 by, double scale) {
    if constexpr (Fp64) return __dmul_rz(padded, scale);
    return with_word(padded, high_half(wide_product(word_of(padded), by)));
  }

  // These two are volatile, so that they stay between their fences.
  RNGCOUNT_DEVICE static u32 low_product(double padded, u32 by) {
    u32 product = low_half(wide_product(word_of(padded), by));
    if constexpr (Fp64)
      asm volatile("mul.lo.u32 %0, %1, %2;" : "=r"(product) : "r"(word_of(padded)), "r"(by));
    return product;
  }
  RNGCOUNT_DEVICE static double mixed(double padded, u32 low, u32 key) {
    u32 word = 0;
    asm volatile("lop3.b32 %0, %1, %2, %3, 0x96;"
                 : "=r"(word)
                 : "r"(word_of(padded)), "r"(low), "r"(key));
    return with_word(padded, word);
  }

  // Padded words. Each takes its zero from a product that is done with, which needs no move.
  double x_[size], z_[size], old_x_[size], old_z_[size];
  u32 y_[size], w_[size];
};

// Does nothing in an ordinary launch and costs one slot, but the assembler moves nothing across it.
template <bool Fp64>
RNGCOUNT_DEVICE void phase_fence() {
#if __CUDA_ARCH__ >= 900
  if constexpr (Fp64) asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Takes this thread's streams from step `begin` of the launch to `end`, in whole passes. It calls
// `look(k, step, block)` for the k-th stream's block, and then `end_pass(step)` with the first
// step.
template <bool Fp64, class Look, class EndPass>
RNGCOUNT_DEVICE void run_passes(const Lanes& lanes, u32 begin, u32 end, const Look& look,
                                const EndPass& end_pass) {
  const u32 subsequence = low_half(lanes.streams.subsequence + PhiloxPass::first_stream(lanes));
  Philox::StreamTerms streams[PhiloxPass::streams];
#pragma unroll
  for (int k = 0; k < PhiloxPass::streams; ++k) {
    streams[k] = opaque(
        Philox::stream_terms(lanes.streams.seed, subsequence + k, high_half(lanes.first_step)));
    // A wide sum leaves w in an odd register. An XOR that reads two even ones would wait a clock.
    u64 pair = u64{streams[k].w} << 32 | streams[k].x;
    asm("mad.wide.u32 %0, %1, %1, %0;" : "+l"(pair) : "r"(threadIdx.y));
    streams[k].x = low_half(pair);
    streams[k].w = high_half(pair);
  }
  const uint4* table = static_cast<const uint4*>(lanes.starts) + begin;
  uint4 a_terms = table[0], b_terms = table[1];
  PhiloxGroup<Fp64> a, b;
  a.start(streams, a_terms);
  b.start(streams, b_terms);
#pragma unroll 1
  for (u32 step = begin; step < end; step += PhiloxPass::steps) {
#pragma unroll
    for (int round = 2; round < Philox::rounds; ++round) {
      a.make_highs(lanes.keys);
      if (round != 2) b.make_lows();
      if (round == 3) {
        table += PhiloxPass::steps;
        a_terms = table[0];
        b_terms = table[1];
        // A pass is too short to hide a read from device memory.
        asm volatile("prefetch.global.L2 [%0];" ::"l"(table + PhiloxPass::terms_ahead));
      }
      phase_fence<Fp64>();
      if (round == 2) b.make_highs(lanes.keys);
      a.mix(lanes.keys, round, streams, a_terms);
      if (round != 2) b.make_highs(lanes.keys);
      phase_fence<Fp64>();
      if (round == 2) a.make_lows();
      b.mix(lanes.keys, round, streams, b_terms);
      if (round != 2) a.make_lows();
      phase_fence<Fp64>();
    }
    b.make_lows();
    a.show(step, look);
    b.show(step + 1, look);
    a.start(streams, a_terms);
    b.start(streams, b_terms);
    end_pass(step);
  }
}

}  // namespace rngcount::gpu
