#include "cpu/backend.hpp"

#include <fmt/format.h>

#include "cpu/compiled_step.hpp"
#include "cpu/costs.hpp"
#include "cpu/runners.hpp"
#include "support/error.hpp"

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

namespace rngcount::cpu {
namespace {

// Whether the processor and the operating system support all that Highway asks of a target. Every
// processor with these features also has F16C, which Highway needs too.
bool runs_here([[maybe_unused]] Target target) {
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  if (target == Target::avx2) return avx2;
  if (target == Target::avx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512cd");
  }
#endif
  return true;
}

std::vector<Target> usable_targets() {
  std::vector<Target> usable;
  for (const Target target : {Target::avx512, Target::avx2, Target::baseline}) {
    if (word_kernels(target) != nullptr && runs_here(target)) usable.push_back(target);
  }
  return usable;
}

TileRunner runner_for(const Job& job, Target target, StepCompiler& compiler) {
  if (job.kernel == Kernel::reference) return reference_runner(job);
  if (std::holds_alternative<Scan>(job.question)) return scan_runner(job, target);
  return column_runner(job, target, compiler);
}

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Job& job, Target target, const TileHints& hints, unsigned threads,
            std::shared_ptr<StepCompiler> compiler)
      : job_(job),
        target_(target),
        hints_(hints),
        threads_(threads),
        compiler_(std::move(compiler)) {}

  TileHints tile_hints() const override { return hints_; }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    if (!runner_) runner_ = runner_for(job_, target_, *compiler_);
    std::optional<Tally> tally = runner_(tile, stop);
    const std::size_t groups = tally ? tally->groups.size() : 0;
    hints_.seconds = std::max(hints_.seconds, seconds_for_groups(groups, threads_));
    hints_.least_size = std::max<u64>(hints_.least_size, 4 * groups);
    return tally;
  }

 private:
  const Job& job_;
  Target target_;
  TileHints hints_;
  unsigned threads_;
  std::shared_ptr<StepCompiler> compiler_;
  TileRunner runner_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(unsigned threads, Target target, Compiling compiling)
      : threads_(threads), target_(target), compiling_(compiling) {}

  std::string description() const override {
    return fmt::format("{} thread{} of {}{}", threads_, threads_ == 1 ? "" : "s", name(target_),
                       target_ == Target::baseline ? " code" : "");
  }

  std::vector<std::unique_ptr<Worker>> workers(const Job& job) override {
    const TileHints hints = tile_hints_for(job, target_);
    const auto compiler = std::make_shared<StepCompiler>(compiling_);
    std::vector<std::unique_ptr<Worker>> all(threads_);
    for (auto& worker : all)
      worker = job.walks() ? walker(job, target_, hints)
                           : std::make_unique<CpuWorker>(job, target_, hints, threads_, compiler);
    return all;
  }

 private:
  unsigned threads_;
  Target target_;
  Compiling compiling_;
};

}  // namespace

std::vector<std::string_view> built_targets() {
  std::vector<std::string_view> all;
  for (const Target target : {Target::avx512, Target::avx2, Target::baseline}) {
    if (word_kernels(target) != nullptr) all.push_back(name(target));
  }
  return all;
}

std::vector<std::string_view> targets() {
  std::vector<std::string_view> all;
  for (const Target target : usable_targets()) all.push_back(name(target));
  return all;
}

std::unique_ptr<Backend> open(unsigned threads, std::string_view target, Compiling compiling) {
  for (const Target usable : usable_targets()) {
    if (name(usable) == target) return std::make_unique<CpuBackend>(threads, usable, compiling);
  }
  throw UsageError("this processor has no vector target {}; use {}", target, targets().front());
}

double estimate_seconds(const Job& job, const Tile& tile) {
  if (tile.empty()) return 0;
  const Costs costs = costs_of(job, usable_targets().front());
  const double stream = costs.stream + costs.place * static_cast<double>(tile.height());
  return 1e-9 * (costs.tile + stream * static_cast<double>(tile.width()));
}

std::string math_library() {
#ifdef __GLIBC__
  return fmt::format("glibc {}", gnu_get_libc_version());
#else
  return "the host's C library";
#endif
}

}  // namespace rngcount::cpu
