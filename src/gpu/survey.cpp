// Which GPUs there are.
#include "gpu/survey.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "gpu/check.hpp"
#include "support/error.hpp"

namespace rngcount::gpu {
namespace {

// `__grid_constant__` came with Volta, and CUDA 13 compiles for nothing before Turing.
constexpr int least_architecture = CUDART_VERSION >= 13000 ? 75 : 70;

// A context starts and ends a third sooner with one queue of work than with CUDA's eight, and each
// device is given just one stream. This is set before the process has a second thread.
[[maybe_unused]] const int one_queue = setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string problem_of(cudaError_t status) {
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "asking for the driver's version");
    if (driver == 0) return "no NVIDIA driver is installed";
    return fmt::format("the driver supports CUDA {}, but this build needs {} (update the driver)",
                       version_text(driver), built_with());
  }
  if (status == cudaErrorNoDevice && std::getenv("CUDA_VISIBLE_DEVICES") != nullptr) {
    return "CUDA sees no device (check CUDA_VISIBLE_DEVICES)";
  }
  return fmt::format("CUDA says: {}", cudaGetErrorString(status));
}

Device describe(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describing a device");
  int ratio = 0;
  check(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal),
        "describing a device");
  return {ordinal,
          properties.name,
          10 * properties.major + properties.minor,
          static_cast<u32>(properties.multiProcessorCount),
          static_cast<u32>(properties.maxThreadsPerMultiProcessor),
          properties.sharedMemPerBlockOptin,
          properties.totalGlobalMem,
          ratio == 2,
          properties.major >= 8};
}

Survey look() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return {{}, problem_of(status)};
  std::vector<Device> devices;
  devices.reserve(static_cast<std::size_t>(count));
  for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(describe(ordinal));
  return survey_of(std::move(devices));
}

}  // namespace

std::string trouble_with_age(const Device& device) {
  if (device.architecture >= least_architecture) return {};
  return fmt::format("{} is sm_{}, and a build with CUDA {} needs sm_{} or later", device.name,
                     device.architecture, built_with(), least_architecture);
}

Survey survey_of(std::vector<Device> devices) {
  const auto newest = std::ranges::max_element(devices, {}, &Device::architecture);
  if (newest == devices.end()) return {{}, problem_of(cudaErrorNoDevice)};
  std::string problem = trouble_with_age(*newest);
  if (problem.empty()) return {std::move(devices), {}};
  return {{}, std::move(problem)};
}

std::string built_with() { return version_text(CUDART_VERSION); }

bool may_be_present() {
  // The loaded driver, its device file, WSL 2's and Jetson's.
  for (const char* path : {"/proc/driver/nvidia", "/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"}) {
    if (access(path, F_OK) == 0) return true;
  }
  return false;
}

const Survey& survey() {
  static const Survey found = look();
  return found;
}

}  // namespace rngcount::gpu
