// Replaying with cuRAND's own code what `find` and `force` print.
#pragma once

#include "commands/harness.hpp"
#include "common/curand_host.hpp"

namespace rngcount::test {

// The raw words that come next after a row's `curand_init`.
inline std::vector<u32> words_at(const Record& row, std::size_t count) {
  return oracle_words(named<Generator>(row["gen"]).value(),
                      {row.whole("seed"), row.whole("subsequence"), row.whole("offset")}, 0, 0,
                      count);
}

inline float uniform(const Record& row, u32 raw) {
  if (row["gen"] == "mrg32k3a") return static_cast<float>(raw * 2.3283065498378288e-10);
  return static_cast<float>(raw) * 0x1p-32F + 0x1p-33F;
}

}  // namespace rngcount::test
