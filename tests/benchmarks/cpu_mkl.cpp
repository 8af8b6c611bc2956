// Intel MKL's generators, started from cuRAND's states so that they give the same words.

#include <mkl_vsl.h>

#include <array>

#include "curand_streams.hpp"
#include "host.hpp"

namespace rngcount::peers {
namespace {

void check_mkl(int status) {
  if (status != VSL_STATUS_OK)
    throw std::runtime_error("MKL failed with status " + std::to_string(status));
}

template <class IsHit>
u64 count_words(int generator, const std::array<u32, 6>& start, u64 samples, IsHit is_hit) {
  VSLStreamStatePtr stream = nullptr;
  check_mkl(vslNewStreamEx(&stream, generator, 6, start.data()));
  alignas(64) std::array<u32, 4096> words;
  u64 total = 0;
  for (u64 done = 0; done < samples; done += words.size()) {
    const auto size = static_cast<int>(std::min(words.size(), samples - done));
    check_mkl(viRngUniformBits(VSL_RNG_METHOD_UNIFORMBITS_STD, stream, size, words.data()));
    u32 hits = 0;
    for (int i = 0; i < size; ++i) hits += is_hit(words[i]);
    total += hits;
  }
  check_mkl(vslDeleteStream(&stream));
  return total;
}

Outcome count_philox(const Run& run) {
  require_default_streams(run);
  return count_streams(run, [&](u64 stream) {
    return count_words(
        VSL_BRNG_PHILOX4X32X10,
        {low_half(run.seed), high_half(run.seed), 0, 0, low_half(stream), high_half(stream)},
        run.samples_of(stream), [](u32 word) { return EdgeWord::holds(&word); });
  });
}

Outcome count_mrg32k3a(const Run& run) {
  // The uniform is 1 for the top 128 residues, counting MKL's 0 as cuRAND's modulus.
  constexpr u32 modulus = 4294967087;
  return count_streams(run, [&](u64 stream) {
    const auto s = start_stream<Mrg32k3a>(run, stream);
    return count_words(VSL_BRNG_MRG32K3A, {s.s1[0], s.s1[1], s.s1[2], s.s2[0], s.s2[1], s.s2[2]},
                       run.samples_of(stream),
                       [](u32 residue) { return residue - 1 >= modulus - 128; });
  });
}

}  // namespace

void add_mkl(Peers& peers) {
  peers["edge MKL philox"] = count_philox;
  peers["edge MKL mrg32k3a"] = count_mrg32k3a;
}

}  // namespace rngcount::peers
