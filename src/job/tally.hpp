// A back end's answer for a tile. Tallies add up, in any order.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "job/bookmark.hpp"
#include "job/sum.hpp"

namespace rngcount {

constexpr u64 max_keys = u64{1} << 24;

// The most hits that one tile may list. A tile with more is handed back, to be cut smaller.
constexpr u64 max_tile_hits = u64{1} << 20;

struct Group {
  i64 key = 0;
  u64 count = 0;  // NaNs included
  u64 nans = 0;
  Sum sum;  // `sum`, `min` and `max` leave NaNs out, and treat -0 as +0
  double min = HUGE_VAL;
  double max = -HUGE_VAL;

  RNGCOUNT_SHARED void add(const Group& other) {
    count += other.count;
    nans += other.nans;
    sum.add(other.sum);
    min = other.min < min ? other.min : min;
    max = other.max > max ? other.max : max;
  }
};

struct Hit {
  u64 index = 0;
  u64 bits = 0;  // of the listed value; from a Scan, the raw word

  auto operator<=>(const Hit&) const = default;
};

struct Tally {
  std::vector<u64> counts;
  std::vector<Sum> sums;
  std::vector<Group> groups;       // sorted by key; none has a count of 0
  std::vector<Hit> hits;           // in any order
  std::vector<std::byte> values;   // turn by turn, 4 or 8 bytes a place; `add` ignores them
  std::optional<u64> first_fault;  // the least index of a sample that faults
  std::vector<Trace> traces;       // of the hits of a walk, in any order

  // Throws a UsageError past `max_keys`.
  void add(Tally&& other);
};

// Throws TooManyKeys, for a question with more than `max_keys`.
[[noreturn]] void refuse_too_many_keys();

}  // namespace rngcount
