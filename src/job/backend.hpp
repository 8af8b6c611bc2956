// A back end does one thing: given a job and a tile, it returns a tally.
#pragma once

#include <atomic>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/init.hpp"
#include "job/question.hpp"
#include "job/tally.hpp"
#include "job/tile.hpp"
#include "rng/generator.hpp"

namespace rngcount {

enum class Kernel { fast, reference };
constexpr auto names_of(Kernel) { return names("fast", "reference"); }

struct Job {
  Generator generator{};
  Streams streams;
  Lattice lattice;  // for a Scan, it may be padded only if Bins::windows is not empty
  Question question;
  Kernel kernel = Kernel::fast;        // `reference` needs an Evaluation
  u32 block_threads = 64;              // of the reference kernel's launch
  std::shared_ptr<const Init> init{};  // which owns the rule of `streams`, if they have one

  // About how many samples it and its like will run. For few, a GPU compiles a plainer kernel.
  double likely_samples = HUGE_VAL;

  bool walks() const {
    return std::holds_alternative<Evaluation>(question) && std::get<Evaluation>(question).walk;
  }
};

// The tiles that a worker runs well. It must get any other tile right too.
struct TileHints {
  u64 first_size = 0;     // the places of a first tile, few enough to be surely quick
  u64 least_size = 0;     // below this, the cost of a tile outweighs sharing the work evenly
  u64 width_step = 1;     // widths should be multiples of this
  u64 height = 1;         // turns that make up for the cost of starting a stream
  double seconds = 0.02;  // how long a tile should take
  u64 most_size = ~u64{0};
  u64 full_width = 1;  // a narrower tile takes as long as one this wide
};

// Runs the tiles of one job, one at a time.
class Worker {
 public:
  virtual ~Worker() = default;
  virtual TileHints tile_hints() const = 0;

  // Returns nothing if the tile has too many hits to list, which is always so past `max_tile_hits`.
  // It may also return nothing once `stop` is set. It throws a Failure if its device fails.
  virtual std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) = 0;

  // The same for a walk, given a bookmark for each of the tile's streams, none past its first turn.
  // If it returns a tally, they are then at the tile's end.
  virtual std::optional<Tally> resume(const Tile& tile, std::span<Bookmark> /*marks*/,
                                      const std::atomic<bool>& stop) {
    return run(tile, stop);
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  // For people: "NVIDIA H100 80GB HBM3", "16 threads of AVX-512".
  virtual std::string description() const = 0;

  // Workers that may run at the same time. Compilation happens here; costly set-up that a worker
  // needs for itself waits for its first tile. The job must outlive them.
  virtual std::vector<std::unique_ptr<Worker>> workers(const Job& job) = 0;
};

}  // namespace rngcount
