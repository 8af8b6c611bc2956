#include "run/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "run/cut.hpp"
#include "run/interrupt.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr auto pulse_period = std::chrono::milliseconds(50);
constexpr double fastest_growth = 16;

// The most bookmarks that one tile takes, and that are kept for streams with nothing left to do.
constexpr u64 most_marks = u64{1} << 20;

// So many bookmarks cost too little to be worth avoiding.
constexpr u64 few_marks = u64{1} << 15;

bool share_streams(const Tile& a, const Tile& b) {
  return a.stream_begin < b.stream_end && b.stream_begin < a.stream_end;
}

void adjust_budget(WorkerSlot& slot, const TileHints& hints, double cost, double seconds) {
  slot.pace = seconds / cost;
  // A tile far below the budget says little about the pace, unless even it took too long.
  if (seconds < hints.seconds && cost < slot.budget / 2) return;
  slot.budget =
      std::min(cost * hints.seconds / seconds, fastest_growth * std::max(slot.budget, cost));
}

// The shared state of one call of Scheduler::run.
class ScheduledRun {
 public:
  ScheduledRun(const Job& job, std::vector<WorkerSlot>& slots, RunState& state,
               const RunHooks& hooks)
      : lattice_(job.lattice),
        uses_marks_(job.walks() && std::get<Evaluation>(job.question).walk->step_turns == 0 &&
                    std::ranges::max(state.todo, {}, &Tile::turn_end).turn_end > 1),
        slots_(slots),
        state_(state),
        hooks_(hooks) {}

  void run() {
    {
      const TileHints hints = slots_[0].worker->tile_hints();
      // A grid that fits a worker stays whole, or its columns would run one after the other.
      if (uses_marks_ && !hooks_.hit_limit &&
          lattice_.streams > 2 * std::max(hints.full_width, few_marks))
        state_.todo = in_columns(state_.todo);
      const double tiles = cost_left(hints) / static_cast<double>(hints.least_size + 1);
      const auto wanted =
          static_cast<std::size_t>(std::min(tiles + 1, static_cast<double>(slots_.size())));
      slots_in_use_ = wanted;
      first_turn_ = state_.todo[0].turn_begin;
      std::vector<std::jthread> threads;
      guarded([&] {
        for (std::size_t k = 0; k < wanted; ++k) threads.push_back(start(k, wanted));
        watch();
      });
    }
    std::erase_if(slots_, [](const WorkerSlot& slot) { return !slot.worker; });
    std::ranges::copy(running_, std::back_inserter(state_.todo));
    keep_first_hits();
    // A fault after the last wanted hit is met only by chance of timing, so it is not reported.
    if (state_.tally.first_fault > last_wanted_) state_.tally.first_fault.reset();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (...) {
      const Lock lock(mutex_);
      stop_with_error();
    }
  }

  std::jthread start(std::size_t slot, std::size_t wanted) {
    try {
      return std::jthread([this, slot] { guarded([&] { work(&slots_[slot]); }); });
    } catch (const std::system_error& error) {
      throw Failure("cannot start thread {} of {}: {}; lower --jobs, or raise ulimit -u and -v",
                    slot + 1, wanted, error.code().message());
    }
  }

  void stop_with_error() {
    if (!error_) error_ = std::current_exception();
    stop_ = true;
    changed_.notify_all();
  }

  bool matters(const Tile& tile) const { return least_index(lattice_, tile) <= last_wanted_; }

  // A tile of a walk waits for the earlier turns of its streams, which give it its bookmarks.
  bool must_wait(const Tile& tile) const {
    const auto is_before = [&](const Tile& other) {
      return other.turn_begin < tile.turn_begin && share_streams(other, tile);
    };
    return uses_marks_ && (std::ranges::any_of(running_, is_before) ||
                           std::ranges::any_of(state_.todo, is_before));
  }

  Region::iterator next_wanted() {
    return std::ranges::find_if(
        state_.todo, [&](const Tile& tile) { return matters(tile) && !must_wait(tile); });
  }
  bool is_over() { return stop_ || (running_.empty() && next_wanted() == state_.todo.end()); }

  double cost_left(const TileHints& hints) const {
    double cost = 0;
    for (const Tile& tile : state_.todo) cost += cost_of(tile, hints);
    return cost;
  }

  void watch() {
    const auto snapshot = [&] {
      const Lock lock(mutex_);
      if (error_) std::rethrow_exception(error_);
      RunState copy = state_;
      std::ranges::copy(running_, std::back_inserter(copy.todo));
      return copy;
    };
    Lock lock(mutex_);
    while (!changed_.wait_for(lock, pulse_period, [&] { return is_over(); })) {
      if (interrupted()) stop_ = true;
      const Tally& tally = state_.tally;
      const u64 hits = tally.counts.empty() ? tally.hits.size() : tally.counts[0];
      const Pulse pulse{samples_done_, hits, snapshot};
      lock.unlock();
      if (hooks_.on_pulse) hooks_.on_pulse(pulse);
      lock.lock();
    }
    stop_ = true;
    changed_.notify_all();
  }

  Tile claim(WorkerSlot& slot, const TileHints& hints) {
    // Tiles shrink toward the end, so that the workers finish together.
    double budget = slot.budget;
    if (slots_.size() > 1) {
      double all = 0;
      for (const WorkerSlot& other : slots_) all += other.worker ? other.budget : 0;
      budget *= std::min(1.0, cost_left(hints) / all / 2);
    }
    budget = std::min({std::max(budget, static_cast<double>(hints.least_size)), slot.ceiling,
                       static_cast<double>(hints.most_size)});

    // A search for the first hits starts with bands of few turns, so that it meets early samples
    // first. The bands grow with the turns that it has covered.
    const auto whole = next_wanted();
    u64 band = uses_marks_ ? whole->height() : hints.height;
    if (hooks_.hit_limit)
      band = std::min(band, 4 + whole->turn_begin - std::min(first_turn_, whole->turn_begin));
    if (uses_marks_ && whole->width() > most_marks)
      budget = std::min(budget, cost_of({0, most_marks, 0, band}, hints));
    const Cut piece = cut(*whole, budget, band, hints);
    state_.todo.insert(state_.todo.erase(whole), piece.rest.begin(), piece.rest.end());
    running_.push_back(piece.tile);
    return piece.tile;
  }

  bool goes_on(const Tile& tile) const {
    return std::ranges::any_of(state_.todo,
                               [&](const Tile& other) { return share_streams(other, tile); });
  }

  // Fetching the bookmarks of a wide tile from a GPU may take longer than walking its streams
  // again.
  bool marks_pay(const WorkerSlot& slot, const Tile& tile, const TileHints& hints) const {
    constexpr double seconds_a_mark = 80e-9;
    const double again =
        slot.pace * cost_of({tile.stream_begin, tile.stream_end, 0, tile.turn_end}, hints);
    return tile.width() <= few_marks || has_marks(state_.bookmarks, tile) ||
           tile.turn_begin > tile.height() ||
           (goes_on(tile) && again > seconds_a_mark * static_cast<double>(tile.width()));
  }

  void hand_back(const Tile& tile) {
    std::erase(running_, tile);
    state_.todo.insert(state_.todo.begin(), tile);
    changed_.notify_all();
  }

  void keep_first_hits() {
    std::vector<Hit>& hits = state_.tally.hits;
    std::ranges::sort(hits);
    if (!hooks_.hit_limit || hits.size() < *hooks_.hit_limit) return;
    hits.resize(*hooks_.hit_limit);
    last_wanted_ = std::min(last_wanted_, hits.empty() ? 0 : hits.back().index);
    std::erase_if(state_.tally.traces,
                  [&](const Trace& trace) { return trace.index > last_wanted_; });
  }

  void record(const Tile& tile, Tally&& tally, std::span<const Bookmark> marks) {
    std::erase_if(tally.hits, [&](const Hit& hit) { return hit.index > last_wanted_; });
    const bool listed = !tally.hits.empty();
    try {
      state_.tally.add(std::move(tally));
    } catch (...) {
      return stop_with_error();  // before the lock is released, so that no snapshot has half a tile
    }
    std::erase(running_, tile);
    if (!marks.empty()) {
      replace_marks(state_.bookmarks, tile,
                    goes_on(tile) || lattice_.streams <= most_marks ? marks : marks.first(0));
    }
    samples_done_ += samples_in(lattice_, tile);
    last_wanted_ = std::min(last_wanted_, state_.tally.first_fault.value_or(last_wanted_));
    if (listed && state_.tally.hits.size() >= hooks_.hit_limit.value_or(~u64{0})) keep_first_hits();
    if (uses_marks_ || is_over()) changed_.notify_all();
  }

  // Drops a failed worker. Returns a worker for its thread to go on with, if a small run left one
  // idle.
  WorkerSlot* replace(WorkerSlot& failed, const Failure& failure) {
    failed.worker.reset();
    if (std::ranges::none_of(slots_, [](const WorkerSlot& slot) { return slot.worker != nullptr; }))
      throw failure;
    warn(fmt::format("{}. The other workers carry on.", failure.what()));
    return slots_in_use_ < slots_.size() ? &slots_[slots_in_use_++] : nullptr;
  }

  void work(WorkerSlot* current) {
    while (current != nullptr) {
      WorkerSlot& slot = *current;
      const TileHints hints = slot.worker->tile_hints();
      Lock lock(mutex_);
      changed_.wait(lock, [&] { return is_over() || next_wanted() != state_.todo.end(); });
      if (is_over()) return;
      const Tile tile = claim(slot, hints);
      std::vector<Bookmark> marks = uses_marks_ && marks_pay(slot, tile, hints)
                                        ? marks_for(state_.bookmarks, tile)
                                        : std::vector<Bookmark>{};
      lock.unlock();

      const Stopwatch clock;
      std::optional<Tally> tally;
      try {
        tally = slot.worker->resume(tile, marks, stop_);
      } catch (const Failure& failure) {
        lock.lock();
        hand_back(tile);
        current = replace(slot, failure);
        continue;
      }
      const double seconds = clock.seconds();
      if (tally && hooks_.on_values) hooks_.on_values(tile, tally->values);

      lock.lock();
      if (tally) {
        adjust_budget(slot, hints, cost_of(tile, hints), seconds);
        record(tile, std::move(*tally), marks);
      } else {
        if (!stop_) slot.ceiling = cost_of(tile, hints) / 4;
        hand_back(tile);
      }
    }
  }

  const Lattice& lattice_;
  const bool uses_marks_;
  std::vector<WorkerSlot>& slots_;
  RunState& state_;
  const RunHooks& hooks_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> stop_ = false;
  std::exception_ptr error_;
  Region running_;
  u64 last_wanted_ = ~u64{0};  // no later sample matters
  std::size_t slots_in_use_ = 0;
  u64 first_turn_ = 0;
  u64 samples_done_ = 0;
};

}  // namespace

Scheduler::Scheduler(const Job& job, std::span<const std::unique_ptr<Backend>> backends)
    : job_(job) {
  for (const auto& backend : backends) {
    for (auto& worker : backend->workers(job)) {
      const auto budget = static_cast<double>(worker->tile_hints().first_size);
      slots_.push_back({std::move(worker), budget});
    }
  }
}

void Scheduler::run(RunState& state, const RunHooks& hooks) {
  if (state.todo.empty() || interrupted()) return;
  ScheduledRun(job_, slots_, state, hooks).run();
}

}  // namespace rngcount
