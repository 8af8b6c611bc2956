#include "gpu/kernels/word_scans.cuh"
#include "gpu/kernels/xorwow_filter.cuh"

namespace rngcount::gpu {

template <>
WordScanSymbols word_scan_symbols<SourceKind::xorwow>() {
  return word_scans_of<WordSources::Xorwow>();
}

FilterSymbols xorwow_filter_symbols() {
  const Symbol one = symbol(xorwow_filter<true>);
  const Symbol many = symbol(xorwow_filter<false>);
  return {one, one, many, many};
}

}  // namespace rngcount::gpu
