// Running the rows of `count`, `compare` and `tally`, and keeping their checkpoint.
#pragma once

#include "checkpoint/checkpoint.hpp"
#include "engine/run.hpp"

namespace rngcount::engine {

// Why a result is short of its samples: for the text, and for the exit status.
struct Shortfall {
  std::string reason;  // "interrupted", "shard 2 of 7", or what a merge lacks; empty if none
  Exit status = Exit::done;
};

inline Shortfall interrupted_if(bool partial) {
  return partial ? Shortfall{"interrupted", Exit::interrupted} : Shortfall{};
}

class ResumableRun {
 public:
  // Gives each row this shard's samples to do, and then whatever a checkpoint says of it, with the
  // back end if its math library matters.
  ResumableRun(Session& session, std::vector<Entry>& rows);

  // Does the work, until it is finished or interrupted. However it ends, finished work is saved.
  Shortfall work(const std::function<void()>& run_rows);

  // Runs what is left of these rows, which have the same samples to do. The job's k-th count
  // belongs to the k-th of them, and its groups and sums to the first. It throws Interrupted
  // rather than leave any.
  void run(Run& run, std::span<const std::size_t> which);

 private:
  void save();

  const Request& request_;
  std::vector<Entry>& rows_;
  std::optional<Checkpoint> checkpoint_;
  bool is_whole_ = true;  // no row is half updated
  ProgressMeter meter_;
};

// Runs a sweep of counts. It stands in for `prepare`, which plans one row, because several rows may
// share a reading. It calls `finished(k)` whenever the rows before k have become final.
Shortfall count_all(Session& session, std::vector<Entry>& rows,
                    const std::function<void(std::size_t)>& finished);

// A row together with those that it extends.
struct Total {
  u64 count = 0;
  u64 done = 0;
  Provenance ran;
};

class Totals {
 public:
  explicit Totals(std::span<const Entry> entries) : entries_(entries), known_(entries.size()) {}

  // Only for a row that will not change again.
  Total operator[](std::size_t row);

 private:
  struct Sums {
    u64 count = 0, done = 0;
    double setup_seconds = 0, run_seconds = 0;
  };

  std::span<const Entry> entries_;
  std::vector<std::optional<Sums>> known_;
};

}  // namespace rngcount::engine
