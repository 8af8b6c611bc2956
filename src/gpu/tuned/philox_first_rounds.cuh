// The first word of Philox's blocks in subsequence 0.
//
// A round has two products, and the high half of each is a factor of the next round, so they form
// two chains. The long chain starts from the counter's low half and ends in the first word. The
// short one is the same for many blocks until round 3, and after round 8 the first word needs only
// one low half of it. That leaves 16 high halves and 14 low ones, of 20 each.
#pragma once

#include "gpu/kernels/counted_source.cuh"
#include "gpu/tuned/philox_rounds.cuh"

namespace rngcount::gpu {

// `LongFp64` and `ShortFp64` say whether each chain's high halves come from the FP64 unit.
template <bool LongFp64, bool ShortFp64>
class PhiloxFirstRounds {
 public:
  using G = PhiloxFirst;

  RNGCOUNT_DEVICE PhiloxFirstRounds(Halves key, u32 /*size*/)
      : seed_(u64{key.high} << 32 | key.low) {
#pragma unroll
    for (int round = 0; round < Philox::rounds; ++round) {
      keys_.first[round] = opaque(Philox::key0(seed_, round));
      keys_.second[round] = opaque(Philox::key1(seed_, round));
    }
  }

  RNGCOUNT_DEVICE void seek(u32 high) { terms_ = opaque(Philox::stream_terms(seed_, 0, high)); }

  RNGCOUNT_DEVICE WordPair block(u32 low, u32 k) const {
    const Padded number = padded_sum(low, k);
    Padded high;
    u32 long_low, short_low = terms_.w;
    multiply<LongFp64>(number, Philox::multiplier0, high, long_low);
    Padded short_factor{terms_.z ^ long_low, number.zero};
    multiply<LongFp64>({high.word ^ keys_.second[0], high.zero}, Philox::multiplier1, high,
                       long_low);
    Padded long_factor{terms_.x ^ high.word, high.zero};

    // In an even round the long chain holds the counter's word 0, and in an odd round its word 2.
#pragma unroll
    for (int round = 2; round < Philox::rounds; ++round) {
      const bool even = round % 2 == 0;
      const u32 long_mix = short_low ^ (even ? keys_.second : keys_.first)[round];
      const u32 short_mix = long_low ^ (even ? keys_.first : keys_.second)[round];
      multiply<LongFp64>(long_factor, even ? Philox::multiplier0 : Philox::multiplier1, high,
                         long_low);
      long_factor = {high.word ^ long_mix, high.zero};
      multiply<ShortFp64>(short_factor, even ? Philox::multiplier1 : Philox::multiplier0, high,
                          short_low);
      short_factor = {high.word ^ short_mix, high.zero};
    }
    return {long_factor.word, 0};
  }

 private:
  // A sum that the FP64 unit makes comes with a zero of its own, so no block waits for another's.
  RNGCOUNT_DEVICE static Padded padded_sum(u32 low, u32 k) {
    if constexpr (!LongFp64) return {low + k, 0};
    const double sum = __fma_rn(k, Padded{1, 0}.denormal(), Padded{low, 0}.denormal());
    return {static_cast<u32>(__double2loint(sum)), static_cast<u32>(__double2hiint(sum))};
  }

  u64 seed_;
  RoundKeys keys_;
  Philox::StreamTerms terms_;
};

}  // namespace rngcount::gpu
