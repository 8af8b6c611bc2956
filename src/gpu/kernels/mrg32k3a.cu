#include "gpu/kernels/word_scans.cuh"

namespace rngcount::gpu {

template <>
WordScanSymbols word_scan_symbols<SourceKind::mrg>() {
  return word_scans_of<WordSources::Mrg>();
}

template <>
WordScanSymbols word_scan_symbols<SourceKind::mrg_fp64>() {
  return word_scans_of<WordSources::MrgFp64>();
}

}  // namespace rngcount::gpu
