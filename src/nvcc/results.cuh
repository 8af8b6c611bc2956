// The types in which a compiled question gives its results, and those of the variables that it
// reads.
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

// The elements of a vector such as `int2` are those of its `x`.
template <class T, class = void>
struct Element {
  using Type = T;
};
template <class T>
struct Element<T, std::enable_if_t<std::is_enum_v<T>>> : Element<std::underlying_type_t<T>> {};
template <class T>
struct Element<T, std::enable_if_t<std::is_trivial_v<T> && std::is_arithmetic_v<decltype(T::x)> &&
                                   sizeof(T) <= 4 * sizeof(T::x)>> : Element<decltype(T::x)> {};

// The members of a ptx::Declaration, a byte each.
template <class Reference, class Variable = std::remove_reference_t<Reference>,
          class T = typename Element<std::remove_cv_t<std::remove_all_extents_t<Variable>>>::Type>
constexpr unsigned declaration = (std::is_same_v<T, bool>                   ? 1
                                  : std::is_pointer_v<T>                    ? 5
                                  : std::is_floating_point_v<T>             ? 4
                                  : !std::is_integral_v<T> || sizeof(T) > 8 ? 0
                                  : std::is_signed_v<T>                     ? 2
                                                                            : 3) |
                                 (sizeof(T) & 255) << 8 | std::is_const_v<Variable> << 16;

}  // namespace rngcount_marks
