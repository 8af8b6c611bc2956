#include "gpu/kernels/philox_filter.cuh"
#include "gpu/kernels/word_scans.cuh"

namespace rngcount::gpu {

template <>
WordScanSymbols word_scan_symbols<SourceKind::philox_own>() {
  return word_scans_of<WordSources::PhiloxOwn>();
}

template <>
WordScanSymbols word_scan_symbols<SourceKind::philox_shared>() {
  return word_scans_of<WordSources::PhiloxShared>();
}

template <>
WordScanSymbols word_scan_symbols<SourceKind::philox_shared_fp64>() {
  return word_scans_of<WordSources::PhiloxSharedFp64>();
}

template <bool Fp64>
FilterSymbols philox_filters() {
  return {symbol(philox_filter<0, Fp64>), symbol(philox_filter<1, Fp64>),
          symbol(philox_filter<2, Fp64>), symbol(philox_filter<4, Fp64>)};
}

FilterSymbols philox_filter_symbols(bool fp64) {
  return fp64 ? philox_filters<true>() : philox_filters<false>();
}

}  // namespace rngcount::gpu
