#include "run/machine.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace rngcount {
namespace {

// Measured on an H100. Other cards are slower, but any card beats a CPU once it has started.
constexpr double driver_seconds = 0.11, context_seconds = 0.07, ending_seconds = 0.07;
constexpr double compile_seconds = 0.2;
constexpr double launch_seconds = 1e-4;
constexpr double cores_per_gpu = 400;

std::vector<gpu::Device> chosen_devices(const RunOptions& options) {
  const std::vector<gpu::Device>& all = gpu::survey().devices;
  if (options.all_devices) return all;
  if (options.devices.empty()) return {all.at(0)};
  std::vector<gpu::Device> chosen;
  for (const int ordinal : options.devices) {
    if (static_cast<std::size_t>(ordinal) >= all.size()) {
      throw UsageError("--device {}: the last GPU is {}; `rngcount devices` lists them", ordinal,
                       all.size() - 1);
    }
    chosen.push_back(all[static_cast<std::size_t>(ordinal)]);
  }
  return chosen;
}

unsigned threads_for(const RunOptions& options) {
  return options.jobs ? *options.jobs : cpu::available_cores();
}

}  // namespace

std::string math_name(Side side, Math math) {
  if (math == Math::exact) return "exact";
  if (side == Side::gpu) return "CUDA " + gpu::compiler().version;
  return cpu::math_library() +
         (math == Math::hardware ? ", with stand-ins for hardware approximations" : "");
}

Machine::~Machine() { gpu::await_compilations(); }

unsigned Machine::threads() const { return threads_for(options_); }

std::string Machine::obstacle(const Demand& demand) {
  const Stopwatch clock;
  const bool compiles = demand.compilations != 0 || demand.math != Math::exact;
  if (compiles && gpu::may_be_present() && !warming_.joinable())
    warming_ = std::jthread(gpu::warm_up_compiler);
  std::string problem = gpu::survey().problem;
  driver_started_ = problem.empty();
  if (problem.empty() && compiles) problem = gpu::compiler().problem;
  startup_seconds_ += clock.seconds();
  return problem;
}

bool Machine::cpu_is_sooner(const Demand& demand) const {
  // The first compilation runs while the context starts.
  const double context = demand.compilations == 0 ? context_seconds : 0;
  const double start = has_opened_gpu()
                           ? launch_seconds
                           : (driver_started_ ? 0 : driver_seconds) + context + ending_seconds;
  return rough_seconds(Side::cpu, demand) <= start + rough_seconds(Side::gpu, demand);
}

double Machine::rough_seconds(Side side, const Demand& demand) const {
  if (side == Side::gpu) {
    return static_cast<double>(demand.compilations) * compile_seconds +
           demand.core_seconds / cores_per_gpu;
  }
  return demand.core_seconds /
         (options_.jobs ? std::min(threads(), cpu::available_cores()) : threads());
}

bool Machine::insists_on_gpu(BackendChoice asked) const {
  return asked == BackendChoice::gpu || options_.all_devices || !options_.devices.empty();
}

bool Machine::may_spare_gpu(BackendChoice asked, Kernel kernel) const {
  return asked == BackendChoice::automatic && !insists_on_gpu(asked) && kernel == Kernel::fast &&
         gpu::may_be_present();
}

void Machine::expect(const Job& job) const {
  for (const gpu::Device& device : chosen_devices(options_)) gpu::expect(job, device);
}

Placement Machine::choose(BackendChoice asked, const Demand& demand,
                          const std::function<void()>& meanwhile) {
  if (asked == BackendChoice::cpu) return {};
  const bool insists = insists_on_gpu(asked);
  const bool prefers = insists || demand.math != Math::exact || demand.kernel == Kernel::reference;
  if (!prefers && gpu::may_be_present() && cpu_is_sooner(demand)) {
    return {Side::cpu, "the CPU finishes this before a GPU could start"};
  }
  std::string problem = obstacle(demand);
  if (problem.empty() && meanwhile && !trouble_ && !has_opened_gpu()) meanwhile();
  if (problem.empty() && !insists) {
    const Stopwatch clock;
    if (!trouble_) trouble_ = gpu::trouble_with(chosen_devices(options_).at(0));
    problem = *trouble_;
    startup_seconds_ += clock.seconds();
  }
  if (problem.empty()) return {Side::gpu, {}};
  if (insists) throw Failure("no GPU can run this: {}; use --backend cpu", problem);
  return {Side::cpu, problem};
}

Backends open_backends(const RunOptions& options, Side side) {
  Backends opened;
  if (side == Side::cpu) {
    opened.push_back(cpu::open(threads_for(options), cpu::targets().front()));
  } else {
    for (const gpu::Device& device : chosen_devices(options)) opened.push_back(gpu::open(device));
  }
  return opened;
}

std::span<const std::unique_ptr<Backend>> Machine::backends(Side side) {
  auto& opened = opened_.at(static_cast<std::size_t>(side));
  if (opened.empty()) {
    const Stopwatch clock;
    opened = open(side);
    startup_seconds_ += clock.seconds();
  }
  return opened;
}

std::string joint_description(std::span<const std::string> descriptions) {
  std::vector<std::string> kinds;
  std::set<std::string> seen;
  for (const std::string& text : descriptions) {
    if (!seen.insert(text).second) continue;
    const auto count = std::ranges::count(descriptions, text);
    kinds.push_back(count > 1 ? fmt::format("{} x {}", count, text) : text);
  }
  return fmt::to_string(fmt::join(kinds, " + "));
}

std::string Machine::description(Side side) {
  std::vector<std::string> descriptions;
  for (const auto& backend : backends(side)) descriptions.push_back(backend->description());
  return joint_description(descriptions);
}

std::optional<Grid> Machine::full_grid() {
  if (!obstacle({}).empty()) return std::nullopt;
  const gpu::Device device = chosen_devices(options_).at(0);
  return rngcount::full_grid(device.multiprocessors, device.threads_per_multiprocessor);
}

}  // namespace rngcount
