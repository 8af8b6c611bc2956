// The language's types, and a value of any of them.
#pragma once

#include <bit>
#include <type_traits>

#include "support/names.hpp"
#include "support/portable.hpp"

namespace rngcount {

enum class Type : u8 { boolean, i32, u32, i64, u64, f32, f64 };
constexpr auto names_of(Type) {
  return names("bool", "int", "unsigned", "long", "unsigned long", "float", "double");
}

constexpr bool is_real(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr std::size_t size_of(Type type) {
  return type == Type::i64 || type == Type::u64 || type == Type::f64 ? 8 : 4;
}

constexpr u32 width_of(Type type) { return 8 * static_cast<u32>(size_of(type)); }

constexpr Type integer_type(u32 width, bool is_signed) {
  if (width > 32) return is_signed ? Type::i64 : Type::u64;
  return is_signed ? Type::i32 : Type::u32;
}

// Calls `visit(T{})` for the C++ type T that holds `type`. A boolean is a u32 of 0 or 1.
template <class Visitor>
constexpr decltype(auto) with_type(Type type, const Visitor& visit) {
  switch (type) {
    case Type::i32: return visit(i32{});
    case Type::i64: return visit(i64{});
    case Type::u64: return visit(u64{});
    case Type::f32: return visit(float{});
    case Type::f64: return visit(double{});
    default: return visit(u32{});
  }
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, u32>;

struct Value {
  Type type = Type::i32;
  u64 bits = 0;  // a 32-bit type leaves the high half zero

  constexpr Value() = default;
  constexpr Value(Type of, u64 pattern) : type(of), bits(pattern) {}
  constexpr Value(bool x) : Value(Type::boolean, x ? 1 : 0) {}
  constexpr Value(i32 x) : Value(Type::i32, static_cast<u32>(x)) {}
  constexpr Value(u32 x) : Value(Type::u32, x) {}
  constexpr Value(i64 x) : Value(Type::i64, static_cast<u64>(x)) {}
  constexpr Value(u64 x) : Value(Type::u64, x) {}
  constexpr Value(float x) : Value(Type::f32, std::bit_cast<u32>(x)) {}
  constexpr Value(double x) : Value(Type::f64, std::bit_cast<u64>(x)) {}

  // T is the type that `with_type` gives.
  template <class T>
  constexpr T as() const {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  }
  constexpr double to_double() const {
    return with_type(type, [&](auto t) { return static_cast<double>(as<decltype(t)>()); });
  }
  bool operator==(const Value&) const = default;
};

}  // namespace rngcount
