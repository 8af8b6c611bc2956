#include "engine/resumable.hpp"

#include "checkpoint/format.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace rngcount::engine {
namespace {

// `auto` would give a GPU the rows that follow a math library. Where the rows of one stream began
// with the host's, they stay on the CPU. It tells whether any of those has work left.
bool keep_on_cpu(const Machine& machine, std::span<Entry> rows) {
  const auto began_there = [](const Entry& row) {
    return row.done != 0 && row.ran.side == Side::cpu && row.ran.math != "exact";
  };
  if (!machine.may_spare_gpu(rows[0].plan.backend, Kernel::fast) ||
      std::ranges::none_of(rows, began_there))
    return false;
  bool has_work = false;
  for (Entry& row : rows) {
    if (math_of(*row.plan.program) == Math::exact) continue;
    row.plan.backend = BackendChoice::cpu;
    has_work = has_work || !row.state.todo.empty();
  }
  return has_work;
}

}  // namespace

ResumableRun::ResumableRun(Session& session, std::vector<Entry>& rows)
    : request_(session.request), rows_(rows) {
  const Shard shard = request_.run.shard.value_or(Shard{});
  for (Entry& row : rows) row.state.todo = part_of(row, shard);
  if (request_.run.checkpoint)
    checkpoint_.emplace(*request_.run.checkpoint, name(request_.command), shard, rows);
  bool leaves_gpu_idle = false;
  for (const RowSet& set : session.row_sets) {
    leaves_gpu_idle |=
        keep_on_cpu(session.machine, std::span(rows).subspan(set.first, set.sizes * set.questions));
  }
  if (leaves_gpu_idle)
    warn(
        "this run began with the host's math library, so it stays on the CPU; a new --checkpoint "
        "file can use a GPU");
  for (const Entry& row : rows) {
    // The line shows a share, so a sweep of more than 2^64 samples can do without its true total.
    const u64 all = row.done + samples_in(row.spec.sampling.lattice(), row.state.todo);
    meter_.total = all > ~meter_.total ? ~u64{0} : meter_.total + all;
    meter_.done += row.done;
  }
}

void ResumableRun::save() {
  if (checkpoint_ && is_whole_) checkpoint_->save(rows_);
}

Shortfall ResumableRun::work(const std::function<void()>& run_rows) {
  const u64 done_before = meter_.done;
  try {
    run_rows();
  } catch (const Interrupted&) {
    // What is done is still saved and reported.
  } catch (const std::exception&) {
    u64 done = 0;
    for (const Entry& row : rows_) done += row.done;
    try {
      if (done != done_before) save();
    } catch (const Failure&) {
      // The error at hand is the one to tell, and the file keeps its last save.
    }
    throw;
  }
  save();
  if (std::ranges::any_of(rows_, [](const Entry& row) { return !row.state.todo.empty(); })) {
    return {checkpoint_ ? "interrupted; the same command resumes it" : "interrupted",
            Exit::interrupted};
  }
  const Shard shard = request_.run.shard.value_or(Shard{});
  if (shard.of == 1) return {};
  return {fmt::format("shard {}/{}; `rngcount merge` adds the shards up", shard.part, shard.of)};
}

void ResumableRun::run(Run& run, std::span<const std::size_t> which) {
  if (rows_[which[0]].is_finished()) return;
  std::vector<Entry> before;
  for (const std::size_t k : which) before.push_back(rows_[k]);

  const Lattice lattice = before[0].spec.sampling.lattice();
  const Stopwatch clock;
  // The last record needs no copy of the rows as they were, which may hold millions of keys.
  const auto record = [&](RunState now, bool last) {
    // Samples after a fault mean nothing, and a resumed run must meet the fault again.
    if (now.tally.first_fault) return;
    is_whole_ = false;
    const std::vector<u64> counts = std::exchange(now.tally.counts, {});
    for (std::size_t j = 0; j < which.size(); ++j) {
      Entry& row = rows_[which[j]];
      row = last ? std::move(before[j]) : Entry(before[j]);
      row.done += samples_in(lattice, row.state.todo) - samples_in(lattice, now.todo);
      row.state.todo = now.todo;
      row.state.bookmarks = marks_within(now.bookmarks, now.todo);
      row.ran.run_seconds += clock.seconds();
      if (!counts.empty()) now.tally.counts.assign(1, counts[j]);
      row.state.tally.add(std::exchange(now.tally, {}));
    }
    is_whole_ = true;
  };

  // An interrupted command is about to make its last save.
  const auto save_is_due = [&] { return checkpoint_ && checkpoint_->due() && !interrupted(); };
  RunState state{before[0].state.todo, {}, before[0].state.bookmarks};
  RunHooks hooks;
  hooks.on_pulse = [&](const Pulse& pulse) {
    if (!save_is_due()) return;
    record(pulse.snapshot(), false);
    save();
  };
  meter_.weight = which.size();
  meter_.hits = before[0].state.tally.counts.empty() ? 0 : before[0].state.tally.counts[0];
  try {
    run.resume(state, hooks, meter_);
  } catch (const Failure&) {
    record(std::move(state), true);
    throw;
  }
  record(std::move(state), true);
  if (!rows_[which[0]].state.todo.empty()) throw Interrupted{};
  if (save_is_due()) save();
}

Total Totals::operator[](std::size_t row) {
  std::vector<std::size_t> chain;
  for (std::optional<std::size_t> k = row; k && !known_[*k]; k = entries_[*k].extends)
    chain.push_back(*k);
  for (auto k = chain.rbegin(); k != chain.rend(); ++k) {
    const Entry& own = entries_[*k];
    Sums& sums = known_[*k].emplace(own.extends ? known_[*own.extends].value() : Sums{});
    sums.count += own.state.tally.counts.empty() ? 0 : own.state.tally.counts[0];
    sums.done += own.done;
    sums.setup_seconds += own.ran.setup_seconds;
    sums.run_seconds += own.ran.run_seconds;
  }
  Total total{known_[row]->count, known_[row]->done, entries_[row].ran};
  total.ran.setup_seconds = known_[row]->setup_seconds;
  total.ran.run_seconds = known_[row]->run_seconds;
  return total;
}

}  // namespace rngcount::engine
