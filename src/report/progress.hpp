// The progress line on standard error. It appears only on a terminal, after the first second.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "support/portable.hpp"

namespace rngcount {

struct ProgressState {
  u64 done = 0, total = 0;  // a total of 0 is unknown
  std::optional<u64> hits;
  double per_second = 0;
};

// The bar, rate, hits and time left, in fewer than `width` columns.
std::string progress_line(const ProgressState& state, std::size_t width);

// For one thread at a time. The rate counts from the first update, so a resumed run's is right.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // Cheap enough to call for every tile.
  void update(u64 done, u64 total, std::optional<u64> hits = std::nullopt);

  // Erases the line. Call it before printing anything else.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  struct Mark {
    Clock::time_point time;
    u64 done = 0;
  };

  bool terminal_;
  bool shown_ = false;
  Clock::time_point next_draw_;
  std::optional<Mark> first_;
};

}  // namespace rngcount
