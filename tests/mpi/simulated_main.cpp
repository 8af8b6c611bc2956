// rngcount-mpi with simulated GPUs, which sleep through their tiles and find nothing. It measures
// what a job of many ranks costs rank 0: see docs/scaling.md. --jobs is the GPUs of each rank.
#include <fmt/format.h>

#include <ctime>
#include <thread>

#include "mpi/world.hpp"
#include "support/stopwatch.hpp"

using namespace rngcount;

namespace {

constexpr double samples_per_second = 1e12;

class SleepingWorker final : public Worker {
 public:
  TileHints tile_hints() const override {
    return {.first_size = u64{1} << 32,
            .least_size = u64{1} << 29,
            .width_step = 1024,
            .height = u64{1} << 16,
            .seconds = 0.05};
  }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& /*stop*/) override {
    const double seconds = static_cast<double>(tile.size()) / samples_per_second;
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    Tally tally;
    tally.counts = {0};
    return tally;
  }
};

class SleepingBackend final : public Backend {
 public:
  SleepingBackend(unsigned gpus, bool reports) : gpus_(gpus), reports_(reports) {}

  ~SleepingBackend() override {
    if (!reports_) return;
    const double used = static_cast<double>(std::clock() - processor_start_) / CLOCKS_PER_SEC;
    fmt::print(stderr, "rank 0 used {:.1f}% of a core\n", 100 * used / clock_.seconds());
  }

  std::string description() const override { return fmt::format("{} simulated", gpus_); }

  std::vector<std::unique_ptr<Worker>> workers(const Job& /*job*/) override {
    std::vector<std::unique_ptr<Worker>> all(gpus_);
    for (auto& worker : all) worker = std::make_unique<SleepingWorker>();
    return all;
  }

 private:
  unsigned gpus_;
  bool reports_;
  std::clock_t processor_start_ = std::clock();
  Stopwatch clock_;
};

Backends open_simulated(const RunOptions& options, Side /*side*/, const mpi::RankShare& share) {
  Backends backends;
  backends.push_back(std::make_unique<SleepingBackend>(options.jobs.value_or(1), share.rank == 0));
  return backends;
}

}  // namespace

int main(int argc, char** argv) { return mpi::run_rank(argc, argv, open_simulated); }
