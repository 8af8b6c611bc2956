// The one scheduler. It cuts tiles to each worker's pace, runs them, and adds the tallies.
#pragma once

#include <functional>
#include <span>

#include "job/backend.hpp"
#include "run/bookmarks.hpp"

namespace rngcount {

// The state of a run at any moment. `tally` is the answer for every place that is not in `todo`.
struct RunState {
  Region todo;
  Tally tally;
  Bookmarks bookmarks{};  // of a walk
};

// A report of progress. `snapshot` copies the state, for a checkpoint.
struct Pulse {
  u64 samples_done = 0;  // in this run
  u64 hits = 0;
  std::function<RunState()> snapshot;
};

struct RunHooks {
  // Keep only the first so many hits. The run ends once no earlier hit can turn up.
  std::optional<u64> hit_limit;

  // Takes each tile's Tally::values, from any thread.
  std::function<void(const Tile&, std::span<const std::byte>)> on_values;

  // Called on the caller's thread, some twenty times a second. What it throws ends the run.
  std::function<void(const Pulse&)> on_pulse;
};

// A worker, and the sizes of tile that suit it, in the units of `cost_of`.
struct WorkerSlot {
  std::unique_ptr<Worker> worker;
  double budget = 0;          // a tile of this cost takes the time that the worker asks for
  double ceiling = HUGE_VAL;  // lowered when a tile has too many hits to list
  double pace = 0;            // the seconds that a place took in its last tile
};

class Scheduler {
 public:
  // The job must outlive the scheduler.
  Scheduler(const Job& job, std::span<const std::unique_ptr<Backend>> backends);

  // Works until nothing is left that matters, or the process is interrupted. After a fault, only
  // earlier samples matter. The hits end up sorted. A worker that fails is dropped with a warning,
  // and its tile goes to another. If none is left, the Failure is thrown, and `state` is still
  // valid.
  void run(RunState& state, const RunHooks& hooks = {});

  std::span<const WorkerSlot> slots() const { return slots_; }

 private:
  const Job& job_;
  std::vector<WorkerSlot> slots_;
};

}  // namespace rngcount
