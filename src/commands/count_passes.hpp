// A sweep of counts: its rows, and the passes over samples that they share.
#pragma once

#include "commands/entries.hpp"

namespace rngcount {

struct SweepOptions {
  std::function<std::vector<std::string>(Layout)> default_wheres;
  bool all_generators = false;  // by default, where the layout leaves a choice
  bool always_theory = false;
};

class CountSweep {
 public:
  // Checks every row before anything runs.
  CountSweep(Session& session, SweepOptions options);
  ~CountSweep();

  std::span<const Entry> entries() const;

  // Calls `finished(k)` whenever the entries before k have become final. It returns early if the
  // process is interrupted.
  void run(const std::function<void(std::size_t)>& finished);

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace rngcount
