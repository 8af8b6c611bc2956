// The back ends that this process can use, opened on first need, and the choice between them.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "graph/ops.hpp"
#include "job/backend.hpp"
#include "library/library.hpp"
#include "run/options.hpp"

namespace rngcount {

enum class Side { gpu, cpu };
constexpr auto names_of(Side) { return names("gpu", "cpu"); }

// What decides where some work should run.
struct Demand {
  double core_seconds = 0;  // on one CPU core, for all the work that will follow this choice
  Math math = Math::exact;
  Kernel kernel = Kernel::fast;
  u64 compilations = 0;  // of kernels, were it to run on a GPU
};

struct Placement {
  Side side = Side::cpu;
  std::string reason;  // why `auto` passed over the GPU, if it did
};

// "exact", or the name and version of the library whose last bits a result depends on.
std::string math_name(Side side, Math math);

using Backends = std::vector<std::unique_ptr<Backend>>;

// The back ends of this process alone.
Backends open_backends(const RunOptions& options, Side side);

// Several back ends in words: "2 x NVIDIA H100 + NVIDIA A100".
std::string joint_description(std::span<const std::string> descriptions);

class Machine {
 public:
  explicit Machine(RunOptions options) : options_(std::move(options)) {}
  virtual ~Machine();

  // Makes no CUDA call if the CPU will do. Throws if what was asked for is impossible. It calls
  // `meanwhile` if it is about to start a GPU, which is the time to `expect` jobs.
  Placement choose(BackendChoice asked, const Demand& demand,
                   const std::function<void()>& meanwhile = {});

  // Whether only its math would keep some work from the CPU, on a machine that may have a GPU.
  bool may_spare_gpu(BackendChoice asked, Kernel kernel) const;
  bool cpu_is_sooner(const Demand& demand) const;
  bool has_opened_gpu() const { return !opened_[static_cast<std::size_t>(Side::gpu)].empty(); }

  // Begins to compile a job that a GPU is likely to get.
  void expect(const Job& job) const;

  std::span<const std::unique_ptr<Backend>> backends(Side side);
  std::string description(Side side);

  // How long the work would take once started, within a small factor.
  double rough_seconds(Side side, const Demand& demand) const;

  // The grid that fills the first GPU, if there is one.
  std::optional<Grid> full_grid();

  // The seconds spent on starting devices since the last call.
  double take_startup_seconds() { return std::exchange(startup_seconds_, 0); }

  // The number of CPU threads, over all ranks.
  virtual unsigned threads() const;

 protected:
  virtual Backends open(Side side) { return open_backends(options_, side); }

 private:
  // Why the work cannot run on a GPU, or "".
  std::string obstacle(const Demand& demand);
  bool insists_on_gpu(BackendChoice asked) const;

  RunOptions options_;
  std::array<Backends, 2> opened_;
  std::jthread warming_;
  std::optional<std::string> trouble_;  // with the GPU that `auto` would take
  bool driver_started_ = false;
  double startup_seconds_ = 0;
};

}  // namespace rngcount
