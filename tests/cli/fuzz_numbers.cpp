// libFuzzer target: any text is either refused, or a list of rising ranges within the limits.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/numbers.hpp"
#include "support/error.hpp"

using namespace rngcount;

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void read_list(const Given& list, const Limits& limits) try {
  for (const Given& item : number_items(list, limits.least == 0)) {
    const Progression range = read_progression(item, limits);
    require(range.count >= 1);
    if (range.count > 1000) continue;
    const std::vector<Wide> values = range.values();
    require(values.front() >= limits.least && values.back() <= limits.most);
    require(std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end());
  }
} catch (const UsageError&) {
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  const Given given{"--n", {reinterpret_cast<const char*>(data), size}};
  read_list(given, {});
  read_list(given, {-1'000'000, 1'000'000});
  try {
    require(std::isfinite(read_real(given)));
  } catch (const UsageError&) {
  }
  return 0;
}
