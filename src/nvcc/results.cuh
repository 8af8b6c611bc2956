// The types in which a compiled question gives its results.
#pragma once

#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace rngcount_marks {

// A small integer is promoted, and a 16-bit float becomes a float. A bool travels in 16 bits.
template <class T>
__forceinline__ __device__ auto as_value(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return static_cast<unsigned short>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return as_value(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (!std::is_integral_v<T>) {
    return static_cast<std::conditional_t<std::is_same_v<T, double>, double, float>>(value);
  } else if constexpr (sizeof(T) == 8) {
    return static_cast<std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>(
        value);
  } else {
    return +value;
  }
}

template <class T>
__forceinline__ __device__ long long as_key(T key) {
  static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                "a --key must be an integer; cast it, as in (int)(u * 10)");
  return static_cast<long long>(key);
}

}  // namespace rngcount_marks
