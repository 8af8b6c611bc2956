// One row of a sweep, at any stage. It is what a checkpoint stores, and all that a report needs, so
// a finished run, a resumed one and a merge are printed by the same code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/program.hpp"
#include "library/library.hpp"
#include "library/start_survey.hpp"
#include "run/machine.hpp"
#include "run/scheduler.hpp"
#include "theory/theory.hpp"

namespace rngcount {

// Everything that decides a row's result. Two rows that ask the same must agree.
struct RowSpec {
  Sampling sampling;
  std::optional<std::string> where, key, value;
  std::vector<Define> defines;
  CompileFlags flags;
  u32 tables = 0;  // a checksum of the tables' names, types and entries

  bool operator==(const RowSpec&) const = default;
};

// What a row's texts were taken to mean. A file of format version 1 does not say.
struct Meaning {
  std::optional<u64> digest;
  bool revised = false;  // the texts meant something else in such a file
  bool walks = false;    // its shards are whole streams

  bool agrees_with(const Meaning& other) const {
    return digest && other.digest ? digest == other.digest : revised == other.revised;
  }
};

// How a row ran. After a resume or a merge the seconds are totals, and the rest is the latest.
struct Provenance {
  Side side = Side::cpu;
  Kernel kernel = Kernel::fast;
  std::string math;  // empty until the row is planned; it never changes once samples are done
  std::string device;
  std::string reason;  // Placement::reason; not stored
  double setup_seconds = 0;
  double run_seconds = 0;
  std::string compiler{};  // with its flags; empty unless a row of the sweep was compiled

  // Nothing unless some samples were timed.
  std::optional<double> rate(u64 samples) const {
    if (samples == 0 || run_seconds <= 0) return std::nullopt;
    return static_cast<double>(samples) / run_seconds;
  }
};

// How this process is to work a row out. It is not stored.
struct RowPlan {
  const Program* program = nullptr;
  BackendChoice backend = BackendChoice::automatic;
  std::optional<Side> side;  // once it is chosen
};

// Rows that differ only in size share their samples: an entry holds just those from `begin` to its
// own size, and `extends` is the entry that ends at `begin`.
struct Entry {
  RowSpec spec;
  Meaning meaning;
  u64 begin = 0;
  std::optional<std::size_t> extends;

  RunState state;  // the tally has one count, or groups and sums
  u64 done = 0;    // samples in the tally
  Theory theory;
  std::optional<SharedDraws> shared_draws;  // if so, its samples are not independent
  Provenance ran;
  RowPlan plan;

  bool is_finished() const { return done != 0 && state.todo.empty(); }
};

}  // namespace rngcount
