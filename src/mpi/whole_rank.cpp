#include "mpi/whole_rank.hpp"

#include <algorithm>
#include <mutex>

#include "run/interrupt.hpp"

namespace rngcount::mpi {
namespace {

// A rank's tile is long enough to hide the round trip, and the wait for its last worker to finish.
constexpr double tile_seconds = 0.2, tiles_per_worker = 4;

// The values of a tile travel in one message, which limits its size.
constexpr u64 most_stored_places = u64{1} << 22;

const Outputs* outputs_of(const Job& job) {
  const auto* const evaluation = std::get_if<Evaluation>(&job.question);
  return evaluation != nullptr ? &evaluation->step.turns.at(0) : nullptr;
}

bool lists_hits(const Job& job) {
  const Outputs* const outputs = outputs_of(job);
  return outputs != nullptr ? outputs->listing.has_value() : std::get<Scan>(job.question).list_hits;
}

bool stores_values(const Job& job) { return outputs_of(job) != nullptr && outputs_of(job)->stored; }

// Copies the values of a part of a tile to their places among those of the whole.
void place_values(const Tile& part, std::span<const std::byte> values, const Tile& whole,
                  std::vector<std::byte>& all) {
  const u64 size = values.size() / part.size();
  all.resize(whole.size() * size);
  for (u64 turn = 0; turn < part.height(); ++turn) {
    const u64 place = (part.turn_begin - whole.turn_begin + turn) * whole.width() +
                      (part.stream_begin - whole.stream_begin);
    std::copy_n(values.data() + turn * part.width() * size, part.width() * size,
                all.data() + place * size);
  }
}

}  // namespace

WholeRank::WholeRank(Job job, std::span<const std::unique_ptr<Backend>> backends)
    : job_(std::move(job)), scheduler_(job_, backends) {
  for (const WorkerSlot& slot : scheduler_.slots()) {
    const TileHints one = slot.worker->tile_hints();
    hints_.first_size += one.first_size;
    hints_.least_size += one.least_size;
    hints_.width_step = std::max(hints_.width_step, one.width_step);
    hints_.height = std::max(hints_.height, one.height);
    hints_.seconds = std::max({hints_.seconds, tile_seconds, tiles_per_worker * one.seconds});
    // Workers cannot share a stream that is walked.
    hints_.full_width = job_.walks() ? hints_.full_width + one.full_width
                                     : std::max(hints_.full_width, one.full_width);
  }
  if (stores_values(job_)) hints_.most_size = most_stored_places;
}

std::optional<Tally> WholeRank::run(const Tile& tile, std::span<Bookmark> marks,
                                    const std::function<void()>& check) {
  std::mutex mutex;
  std::vector<std::byte> values;
  RunHooks hooks;
  hooks.on_pulse = [&](const Pulse&) { check(); };
  if (lists_hits(job_)) hooks.hit_limit = max_tile_hits + 1;
  if (stores_values(job_)) {
    hooks.on_values = [&](const Tile& part, std::span<const std::byte> bytes) {
      const std::lock_guard lock(mutex);
      place_values(part, bytes, tile, values);
    };
  }

  RunState state{{tile}, {}};
  replace_marks(state.bookmarks, tile, marks);
  scheduler_.run(state, hooks);
  if (!marks.empty())
    std::ranges::copy(
        marks_for(state.bookmarks, {tile.stream_begin, tile.stream_end, tile.turn_end}),
        marks.begin());
  if (interrupted()) throw Interrupted{};
  if (state.tally.hits.size() > max_tile_hits) return std::nullopt;
  state.tally.values = std::move(values);
  return std::move(state.tally);
}

std::string math_name(Side side, const Job& job) {
  if (std::holds_alternative<Scan>(job.question)) return rngcount::math_name(side, Math::exact);
  const Step& step = std::get<Evaluation>(job.question).step;
  return rngcount::math_name(side, math_of(step.graph, step.roots()));
}

}  // namespace rngcount::mpi
