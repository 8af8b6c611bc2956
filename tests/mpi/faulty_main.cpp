// rngcount-mpi, but rank 1 has the fault that the environment variable FAULT names.
#include <csignal>
#include <cstdlib>

#include "mpi/world.hpp"
#include "support/error.hpp"

using namespace rngcount;

namespace {

std::string_view fault;

class FaultyWorker final : public Worker {
 public:
  explicit FaultyWorker(std::unique_ptr<Worker> real) : real_(std::move(real)) {}

  TileHints tile_hints() const override { return real_->tile_hints(); }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    if (fault == "device") throw Failure("the device fell off the bus");
    if (fault == "usage") throw UsageError("a bad question");
    if (fault == "memory") throw std::bad_alloc();
    if (fault == "signal") std::raise(SIGTERM);
    if (fault == "crash") std::raise(SIGKILL);
    return real_->run(tile, stop);
  }

 private:
  std::unique_ptr<Worker> real_;
};

class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::unique_ptr<Backend> real) : real_(std::move(real)) {}

  std::string description() const override { return real_->description(); }

  std::vector<std::unique_ptr<Worker>> workers(const Job& job) override {
    if (fault == "compile") throw Failure("the compiler is missing");
    auto workers = real_->workers(job);
    for (auto& worker : workers) worker = std::make_unique<FaultyWorker>(std::move(worker));
    return workers;
  }

 private:
  std::unique_ptr<Backend> real_;
};

Backends open_faulty(const RunOptions& options, Side side, const mpi::RankShare& share) {
  Backends backends = mpi::open_share(options, side, share);
  const char* const named = std::getenv("FAULT");
  if (share.rank != 1 || named == nullptr) return backends;
  fault = named;
  if (fault == "open") throw Failure("the driver is missing");
  backends[0] = std::make_unique<FaultyBackend>(std::move(backends[0]));
  return backends;
}

}  // namespace

// This takes the place of glibc's function, from which the CPU's math library gets its name.
extern "C" const char* gnu_get_libc_version() { return fault == "math" ? "1.1" : "1.0"; }

int main(int argc, char** argv) { return mpi::run_rank(argc, argv, open_faulty); }
