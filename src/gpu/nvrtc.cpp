#include "gpu/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "gpu/backend.hpp"
#include "gpu/nvrtc_library.hpp"
#include "gpu/shared_library.hpp"
#include "toolchain/headers.hpp"

namespace rngcount::gpu {
namespace {

namespace fs = std::filesystem;

struct Nvrtc {
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcVersion);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetErrorString);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetNumSupportedArchs);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetSupportedArchs);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcCreateProgram);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcDestroyProgram);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcCompileProgram);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetProgramLogSize);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetProgramLog);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetCUBINSize);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetCUBIN);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetPTXSize);
  RNGCOUNT_IMPORT(nvrtc_library(), nvrtcGetPTX);
};

const Nvrtc& nvrtc() {
  static const Nvrtc functions;
  return functions;
}

void check(nvrtcResult status) {
  if (status == NVRTC_SUCCESS) return;
  throw Failure("NVRTC failed: {}; try --backend cpu", nvrtc().nvrtcGetErrorString(status));
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string text(size, '\0');
  check(get(program, text.data()));
  return text;
}

// The newest architecture that NVRTC knows and the device can run.
int best_architecture(int device) {
  int count = 0;
  check(nvrtc().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(nvrtc().nvrtcGetSupportedArchs(known.data()));
  std::erase_if(known, [&](int architecture) { return architecture > device; });
  if (known.empty()) throw Failure("this GPU is too old for NVRTC; use --backend cpu");
  return std::ranges::max(known);
}

Compiler load_compiler() {
  if (nvrtc_library() == nullptr) {
    return {
        {},
        fmt::format("{} was not found (install NVRTC, or add it to LD_LIBRARY_PATH; the wheel's "
                    "extra, rngcount[cuda], has it)",
                    library_name())};
  }
  try {
    int major = 0;
    int minor = 0;
    check(nvrtc().nvrtcVersion(&major, &minor));
    const std::string version = fmt::format("{}.{}", major, minor);
    if (load_builtins(version)) return {version, {}};
    return {{},
            fmt::format("libnvrtc-builtins.so.{} was not found in {} (reinstall NVRTC, or add it "
                        "to LD_LIBRARY_PATH)",
                        version, library_folder().string())};
  } catch (const std::exception& error) {
    return {{}, error.what()};
  }
}

}  // namespace

const Compiler& compiler() {
  static const Compiler found = load_compiler();
  return found;
}

std::string trouble_with_compiler() {
  if (!compiler().problem.empty()) return compiler().problem;
  try {
    compile_module("__global__ void kernel(float* x) { *x = logf(*x); }", 80, false);
    return {};
  } catch (const std::exception& error) {
    std::string problem = error.what();
    std::ranges::replace(problem, '\n', ' ');
    return problem;
  }
}

void warm_up_compiler() { trouble_with_compiler(); }

std::string compile_module(const std::string& source, int architecture, bool uses_cache) {
  if (!compiler().problem.empty()) throw Failure("{}; try --backend cpu", compiler().problem);
  const int target = best_architecture(architecture);
  const bool machine_code = target == architecture;
  std::vector<std::string> options{
      "--std=c++20", "--device-as-default-execution-space", "--disable-warnings",
      fmt::format("--gpu-architecture={}_{}", machine_code ? "sm" : "compute", target)};
  if (!uses_cache && CUDART_VERSION >= 13000) options.emplace_back("--no-cache");
  if (source.find("reference.cuh") != std::string::npos) {
    const fs::path headers = toolkit_headers();
    options.push_back("-I" + headers.string());
    options.push_back("-I" + (headers / "cccl").string());
  }
  std::vector<const char*> arguments;
  for (const std::string& option : options) arguments.push_back(option.c_str());
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedHeader& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }

  nvrtcProgram program = nullptr;
  check(nvrtc().nvrtcCreateProgram(&program, source.c_str(), "program.cu",
                                   static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, nvrtc().nvrtcDestroyProgram);
  const nvrtcResult status =
      nvrtc().nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  if (status != NVRTC_SUCCESS) {
    throw Failure(
        "NVRTC could not compile the expression; try --backend cpu. It said:\n{}",
        fetch(program, nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog).c_str());
  }
  return machine_code ? fetch(program, nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN)
                      : fetch(program, nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX);
}

}  // namespace rngcount::gpu
