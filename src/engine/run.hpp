// A program on a back end, with its timings, its faults and its progress line.
#pragma once

#include "engine/placement.hpp"
#include "report/progress.hpp"
#include "run/interrupt.hpp"

namespace rngcount::engine {

// Work that shares one progress line.
struct ProgressMeter {
  u64 total = 0;  // 0 if unknown
  u64 done = 0;
  u64 weight = 1;  // rows that share each sample
  u64 hits = 0;    // before this run
  Progress line{};
};

// The indices from `begin` up to `end`, which is left out.
inline RangeSet indices_between(u64 begin, u64 end) {
  return begin < end ? RangeSet{{begin, end - 1}} : RangeSet{};
}

// What `prepare` has found out about a run.
struct Outlook {
  const theory::Analysis* analysis = nullptr;
  double chance = 1;  // an upper estimate of the chance of a hit
};

// Each way of running adds to the provenance's times, and throws a FaultError for the first fault.
class Run {
 public:
  // The program, the provenance and any analysis must outlive the run.
  Run(Machine& machine, Side side, Provenance& ran, const Program& program,
      const Sampling& sampling, Job job, const Outlook& known = {});

  struct Result {
    Tally tally;
    u64 samples = 0;  // fewer than were asked for, if the process was interrupted
  };
  Result all(const RangeSet& indices, RunHooks hooks = {});

  // Hands over the first `k` hits in order, and calls `pause` now and then. It returns the index
  // before which it has missed none.
  u64 first(u64 k, RangeSet indices, const std::function<void(const Hit&)>& take,
            const std::function<void()>& pause = {});

  // While `first` hands a hit over: where it lies in its stream, if that is walked.
  const Trace* trace_of(const Hit& hit) const;

  // Does what is left to do of a state, which holds what is finished even if this throws.
  void resume(RunState& state, RunHooks hooks, ProgressMeter& meter);

  // How long so many samples would take, within a small factor.
  double rough_seconds(double samples) const;

  ProgressMeter progress;

 private:
  void advance(RunState& state, RunHooks hooks, ProgressMeter& meter);
  void check_fault(std::optional<u64> index);
  Region region_of(const RangeSet& indices) const;

  const Outlook outlook_;
  Machine& machine_;
  Side side_;
  Provenance& ran_;
  const Program& program_;
  Sampling sampling_;
  const Job job_;
  std::optional<Scheduler> scheduler_;
  Bookmarks bookmarks_;
  std::vector<Trace> traces_;
};

// What a command knows of a run beforehand. It decides where and how the run is done.
struct Forecast {
  std::optional<u64> samples;    // that will be run, if not all
  std::optional<u64> hits;       // after which the run will end
  std::optional<double> chance;  // of a hit, where the analysis cannot tell
  theory::Analysis* analysis =
      nullptr;                     // to be completed on the same back end, as the row's theory
  u64 first = 0;                   // the index from which it will run
  std::optional<Outputs> aside{};  // that the row will ask of a few cases too
};

// Chooses the row's back end, unless it has one, and the way: a scan of raw words, or evaluation.
Run prepare(Session& session, Entry& row, const Program& program, const Outputs& outputs,
            const Sampling& sampling, const Forecast& forecast = {});

// One sample's value of a node, with the row's math library. Faults are ignored.
Value value_at(Machine& machine, Side side, Program program, const Sampling& sampling, NodeId node,
               u64 index);

// The raw words that a sample of a walk drew, from the first to the furthest, but no more than
// 2^24.
std::vector<u32> words_of(const Trace& trace, const Sampling& sampling);

// The raw words of the first of some fresh samples of a walk that hits, if any does.
std::optional<std::vector<u32>> seek_witness(Machine& machine, Program program,
                                             Generator generator);

Job job_of(Question question, const Sampling& sampling, Kernel kernel);
Job job_of(const Program& program, const Outputs& outputs, const Sampling& sampling,
           Kernel kernel = Kernel::fast);

// Whether a filter can scan for these words in these streams.
bool is_rare(const RangeSet& words, const Sampling& sampling);

}  // namespace rngcount::engine
