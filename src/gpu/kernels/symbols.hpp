// The addresses of the precompiled kernels, by which the host launches them.
#pragma once

#include <array>

#include "rng/generator.hpp"

namespace rngcount::gpu {

using Symbol = const void*;

template <class Arguments>
Symbol symbol(void (*kernel)(Arguments)) {
  return reinterpret_cast<Symbol>(kernel);
}

// Filters for one window that ends at the greatest word, for any one window, for two and for four.
struct FilterSymbols {
  Symbol top, one, two, four;
};

// For up to 1, 2 and 4 edges.
using ThresholdSymbols = std::array<Symbol, 3>;

struct WordScanSymbols {
  FilterSymbols filters;
  ThresholdSymbols thresholds;
  Symbol bins;
};

Symbol verify_symbol();

// The reference kernel for `u == 1`, which needs no run-time compiler.
Symbol reference_symbol(Generator generator);

}  // namespace rngcount::gpu
