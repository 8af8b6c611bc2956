// The questions of scripts/benchmark/cases.py, compiled in, for the host and the device.
#pragma once

#include <cmath>

#include "support/portable.hpp"

namespace rngcount::peers {

enum class DrawKind { word, uniform, uniform_double, normal };

// An event makes `draws` draws of one kind for each sample, and `holds` tests them.
template <DrawKind Kind, int Draws = 1>
struct Event {
  static constexpr DrawKind kind = Kind;
  static constexpr int draws = Draws;
};

struct Edge : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) { return u[0] == 1.0F; }
};
// The same event for Philox and XORWOW, without the conversion.
struct EdgeWord : Event<DrawKind::word> {
  RNGCOUNT_SHARED static bool holds(const u32* w) { return w[0] >= 0xffffff80; }
};
struct DoubleEdge : Event<DrawKind::uniform_double> {
  RNGCOUNT_SHARED static bool holds(const double* d) { return d[0] == 1; }
};
struct TwoWindows : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) { return u[0] == 0.25F || u[0] == 0.75F; }
};
struct Gumbel : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) { return std::isinf(-logf(-logf(u[0]))); }
};
struct TableIndex : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) {
    return static_cast<int>(u[0] * (100 + 0.999999)) >= 100;
  }
};
struct NormalTail : Event<DrawKind::normal> {
  RNGCOUNT_SHARED static bool holds(const float* z) { return z[0] > 5; }
};
template <int OneIn>
struct Chance : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) {
    return u[0] < static_cast<float>(1.0 / OneIn);
  }
};
struct ManyRanges : Event<DrawKind::uniform> {
  RNGCOUNT_SHARED static bool holds(const float* u) {
    return static_cast<int>(u[0] * 1000.0F) % 10 == 0;
  }
};
struct LowBit : Event<DrawKind::word> {
  RNGCOUNT_SHARED static bool holds(const u32* w) { return (w[0] & 1) != 0; }
};
// These two spell out nvcc's fusing, so that every compiler gives the same count.
struct Circle : Event<DrawKind::uniform, 2> {
  RNGCOUNT_SHARED static bool holds(const float* u) { return fmaf(u[0], u[0], u[1] * u[1]) <= 1; }
};
struct Sphere : Event<DrawKind::uniform, 3> {
  RNGCOUNT_SHARED static bool holds(const float* u) {
    return fmaf(u[2], u[2], fmaf(u[0], u[0], u[1] * u[1])) <= 1;
  }
};
struct TenDraws : Event<DrawKind::uniform, 10> {
  RNGCOUNT_SHARED static bool holds(const float* u) {
    return u[0] + u[1] + u[2] + u[3] + u[4] + u[5] + u[6] + u[7] + u[8] + u[9] > 7;
  }
};

// Calls add(job, event) for the events that every Philox peer counts.
template <class Add>
void for_each_event(Add add) {
  add("edge", Edge{});
  add("gumbel", Gumbel{});
  add("index", TableIndex{});
  add("coin", Chance<2>{});
  add("thousandth", Chance<1000>{});
  add("billionth", Chance<1'000'000'000>{});
  add("ranges", ManyRanges{});
  add("odd", LowBit{});
  add("circle", Circle{});
  add("sphere", Sphere{});
  add("ten", TenDraws{});
}

RNGCOUNT_SHARED int key_of(float u, u32 keys) {
  return static_cast<int>(u * static_cast<float>(keys - 1));
}

constexpr double integral_width = 10;

// Six times the mean of the integrand over one panel, by Simpson's rule.
RNGCOUNT_SHARED double simpson_panel(u64 index, double width) {
  const auto f = [](double x) { return (1 + x) * (x + 10); };
  const double left = static_cast<double>(index) * width;
  return f(left) + 4 * f(left + width / 2) + f(left + width);
}

}  // namespace rngcount::peers
