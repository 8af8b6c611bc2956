// One plain loop for each operation and type, which the compiler vectorises for each target. The
// loops apply the same scalar functions as the Interpreter, so they give the same bits.
#include <algorithm>
#include <cmath>
#include <type_traits>

#include "cpu/kernels.hpp"
#include "cpu/targets.hpp"
#include "graph/ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/column_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rngcount::cpu::HWY_NAMESPACE {
namespace {

// The length is fixed, so the compiler needs no scalar loop for a remainder.
template <class Function, class Out, class... In>
HWY_INLINE void map_group(Out* HWY_RESTRICT out, const In* HWY_RESTRICT... in) {
  for (std::size_t k = 0; k < lane_group; ++k) out[k] = Function::of(in[k]...);
}

template <class Function, class A, class B = A, class C = A>
void map(void* out, const Column& a, const Column& b, const Column& c, std::size_t size) {
  auto* to = static_cast<decltype(Function::of(A{}, B{}, C{}))*>(out);
  auto* x = static_cast<const A*>(a.data);
  auto* y = static_cast<const B*>(b.data);
  auto* z = static_cast<const C*>(c.data);
  const std::size_t x_stride = a.stride, y_stride = b.stride, z_stride = c.stride;
  for (std::size_t at = 0; at < size; at += lane_group) {
    map_group<Function>(to + at, x, y, z);
    x += x_stride, y += y_stride, z += z_stride;
  }
}

template <class To>
struct Cast {
  template <class From>
  static HWY_INLINE auto of(From a, From, From) {
    if constexpr (std::is_same_v<To, bool>) {
      return ops::truth(a);
    } else {
      return ops::convert<To>(a);
    }
  }
};

struct Select {
  template <class T>
  static HWY_INLINE T of(u32 condition, T if_true, T if_false) {
    return condition != 0 ? if_true : if_false;
  }
};

template <class Bits>
void look_up(void* out, const Column& a, const Column& b, const Column& c, std::size_t size) {
  Bits* HWY_RESTRICT to = static_cast<Bits*>(out);
  const u64* const entries = static_cast<const u64*>(b.data);
  const u64 count = *static_cast<const u64*>(c.data);
  const u64* indices = static_cast<const u64*>(a.data);
  for (std::size_t at = 0; at < size; at += lane_group, indices += a.stride) {
    for (std::size_t k = 0; k < lane_group; ++k) {
      to[at + k] = static_cast<Bits>(entries[indices[k] < count ? indices[k] : 0]);
    }
  }
}

// Integer division by a constant d with |d| > 1, as a multiplication of doubles. Moved half a unit
// away from zero, a / d is at least 1 / 2d from any whole number. Below 2^50, the three roundings
// (of d, its inverse and the product) come to less than that, so truncation gives the quotient.
template <class Apply, class T>
void divide_by_constant(void* out, const Column& a, const Column& b, const Column&,
                        std::size_t size) {
  using Small = std::conditional_t<sizeof(T) == 4, i32, i64>;
  const T divisor = *static_cast<const T*>(b.data);
  const double inverse = 1 / static_cast<double>(divisor);
  const T* from = static_cast<const T*>(a.data);
  T* HWY_RESTRICT to = static_cast<T*>(out);
  for (std::size_t at = 0; at < size; at += lane_group, from += a.stride) {
    if constexpr (sizeof(T) == 8) {
      u64 all = 0;
      for (std::size_t k = 0; k < lane_group; ++k) all |= static_cast<u64>(ops::magnitude(from[k]));
      if (all >> 50 != 0) {
        for (std::size_t k = 0; k < lane_group; ++k) to[at + k] = Apply::of(from[k], divisor);
        continue;
      }
    }
    for (std::size_t k = 0; k < lane_group; ++k) {
      const auto real = static_cast<double>(from[k]);
      const auto whole =
          static_cast<T>(static_cast<Small>((real + std::copysign(0.5, real)) * inverse));
      constexpr bool remainder = std::is_same_v<Apply, ops::Apply_remainder>;
      to[at + k] = remainder ? ops::difference(from[k], ops::product(whole, divisor)) : whole;
    }
  }
}

// The approximations whose stand-ins call no library.
template <class Apply, class... Inline>
constexpr bool is_among = (std::is_same_v<Apply, Inline> || ...);
template <class Apply>
constexpr bool has_inline_stand_in =
    is_among<Apply, ops::Apply_fast_sin, ops::Apply_fast_cos, ops::Apply_fast_exp2,
             ops::Apply_fast_reciprocal, ops::Apply_fast_sqrt, ops::Apply_fast_rsqrt,
             ops::Apply_fast_divide, ops::Apply_full_divide, ops::Apply_rough_reciprocal,
             ops::Apply_rough_rsqrt>;

struct OperatorLoop {
  template <class Apply, class T>
  void operator()(Apply, T) {
    if constexpr (Apply::math == Math::exact || has_inline_stand_in<Apply>) loop = map<Apply, T>;
    constexpr bool divides =
        std::is_same_v<Apply, ops::Apply_divide> || std::is_same_v<Apply, ops::Apply_remainder>;
    if constexpr (divides && std::is_integral_v<T>) {
      if (constant_beyond_1) loop = divide_by_constant<Apply, T>;
    }
  }

  bool constant_beyond_1;  // the second operand is a constant of magnitude above 1
  Loop loop = nullptr;
};

Loop cast_loop(Type from, Type to) {
  return with_type(from, [to]<class From>(From) -> Loop {
    if (to == Type::boolean) return map<Cast<bool>, From>;
    return with_type(to, []<class To>(To) -> Loop { return map<Cast<To>, From>; });
  });
}

Loop loop_for(const Graph& graph, const Node& node) {
  const bool wide = size_of(node.type) == 8;
  if (node.op == Op::select) return wide ? map<Select, u32, u64, u64> : map<Select, u32>;
  if (node.op == Op::lookup) return wide ? look_up<u64> : look_up<u32>;
  const Type operands = graph.type(node.args[0]);
  if (node.op == Op::cast) return cast_loop(operands, node.type);
  const Value second = graph.constant_value(node.args[1]).value_or(0);
  OperatorLoop finder{std::abs(second.to_double()) > 1};
  with_op(node.op, operands, finder);
  return finder.loop != nullptr ? finder.loop : library_loop(node.op, operands);
}

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

HWY_INLINE auto sums_by_lane(const double* values, std::size_t size) {
  constexpr std::size_t vectors = sum_parts / lanes;
  hn::Vec<decltype(tag)> parts[vectors];
  RNGCOUNT_UNROLL for (auto& part : parts) part = hn::Zero(tag);
  std::size_t at = 0;
  for (; at + sum_parts <= size; at += sum_parts) {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < vectors; ++k) {
      parts[k] = parts[k] + hn::Load(tag, values + at + k * lanes);
    }
  }
  if (at != size) {
    RNGCOUNT_UNROLL for (std::size_t k = 0; k < vectors; ++k, at += lanes) {
      const auto inside = hn::FirstN(tag, size - std::min(at, size));
      parts[k] = parts[k] + hn::IfThenElseZero(inside, hn::Load(tag, values + at));
    }
  }
  RNGCOUNT_UNROLL for (std::size_t k = 0; k + 1 < vectors; ++k) {
    parts[k] = parts[2 * k % vectors] + parts[(2 * k + 1) % vectors];  // a tree, level by level
  }
  return parts[vectors - 2];
}

double sum(const double* values, std::size_t size) {
  return hn::GetLane(hn::SumOfLanes(tag, sums_by_lane(values, size)));
}

void accumulate(LaneSums& sums, const double* values, std::size_t size) {
  static_assert(lanes <= LaneSums::most_lanes);
  alignas(64) double more[lanes];
  hn::Store(sums_by_lane(values, size), tag, more);
  _Pragma("GCC unroll 1") for (std::size_t k = 0; k < lanes; ++k) {
    Sum lane{sums.high[k], sums.low[k]};
    lane.add(more[k]);
    sums.high[k] = lane.high;
    sums.low[k] = lane.low;
  }
}

Extremes extremes(const double* values, std::size_t size) {
  auto min = hn::Set(tag, values[0]), max = min;
  std::size_t at = 0;
  for (; at + 2 * lanes <= size; at += 2 * lanes) {
    const auto a = hn::Load(tag, values + at), b = hn::Load(tag, values + at + lanes);
    min = hn::Min(min, hn::Min(a, b));
    max = hn::Max(max, hn::Max(a, b));
  }
  Extremes all{hn::GetLane(hn::MinOfLanes(tag, min)), hn::GetLane(hn::MaxOfLanes(tag, max))};
  for (; at < size; ++at) all = {std::min(all.min, values[at]), std::max(all.max, values[at])};
  return all;
}

void add(u64* values, u64 addend, std::size_t size) {
  for (std::size_t at = 0; at < size; at += lane_group) {
    for (std::size_t k = 0; k < lane_group; ++k) values[at + k] += addend;
  }
}

constexpr ColumnKernels kernels{loop_for, sum, accumulate, extremes, add};

}  // namespace
}  // namespace rngcount::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rngcount::cpu {

const ColumnKernels* column_kernels(Target target) {
  constexpr const ColumnKernels* all[] = RNGCOUNT_EACH_TARGET(kernels);
  return all[static_cast<int>(target)];
}

}  // namespace rngcount::cpu
#endif
