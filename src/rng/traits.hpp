// What the rest of the program needs to know of a generator, which states it as its `traits`.
// docs/contributing.md lists the functions that a generator must also have.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

// Skip no member before the last one that you set: nvcc 12.0 silently drops those after a gap.
struct GeneratorTraits {
  const char* name;           // as --gen spells it; its header is rng/NAME.hpp
  const char* curand_state;   // the name of `G::CurandState`, or null if cuRAND lacks the generator
  int spacing_bits;           // its subsequences start 2 to this power of words apart
  int subsequence_bits = 64;  // and it has 2 to this power of them
  u32 first_word = 0;         // the least and the greatest value of `next()`
  u32 last_word = 0xFFFFFFFF;

  // If set, these words are what a library picks from the outputs of the generator of this name.
  // They share its header, and --gen does not offer them.
  const char* picked_from = nullptr;
};

// The traits of a generator that cuRAND lacks, and whose words fill 32 bits.
RNGCOUNT_SHARED constexpr GeneratorTraits plain_traits(const char* name, int spacing_bits,
                                                       const char* picked_from = nullptr) {
  return {name, nullptr, spacing_bits, 64, 0, 0xFFFFFFFF, picked_from};
}

}  // namespace rngcount
