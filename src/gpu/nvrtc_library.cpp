#include "gpu/nvrtc_library.hpp"

#include <cuda_runtime_api.h>

#include "gpu/shared_library.hpp"
#include "toolchain/wheels.hpp"

namespace rngcount::gpu {

namespace fs = std::filesystem;

std::string library_name() { return fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000); }

// From the loader's path, NVIDIA's wheels, or else the toolkit that built this program.
void* nvrtc_library() {
  static void* const library = [] {
    if (void* const found = dlopen(library_name().c_str(), RTLD_LAZY)) return found;
    const auto wheels = wheel_toolkit_with("lib/" + library_name());
    const fs::path folder = wheels ? *wheels / "lib" : RNGCOUNT_CUDA_LIBRARY_DIR;
    return dlopen((folder / library_name()).c_str(), RTLD_LAZY);
  }();
  return library;
}

fs::path library_folder() {
  Dl_info loaded{};
  if (dladdr(find_symbol<void>(nvrtc_library(), "nvrtcVersion"), &loaded) == 0)
    throw Failure("cannot tell where {} was loaded from", library_name());
  return fs::canonical(loaded.dli_fname).parent_path();
}

// NVRTC opens its builtins by name alone, so it misses them in a folder that is not on the loader's
// path. A library that is loaded already answers to its name wherever it lies.
bool load_builtins(const std::string& version) {
  const std::string name = "libnvrtc-builtins.so." + version;
  return dlopen((library_folder() / name).c_str(), RTLD_LAZY) != nullptr ||
         dlopen(name.c_str(), RTLD_LAZY) != nullptr;
}

fs::path toolkit_headers() {
  const fs::path beside = library_folder().parent_path() / "include";
  for (const fs::path& folder : {beside, fs::path(RNGCOUNT_CUDA_INCLUDE_DIR)}) {
    if (fs::exists(folder / "curand_kernel.h")) return folder;
  }
  throw Failure("--kernel reference needs curand_kernel.h in {}; install cuRAND's headers",
                beside.string());
}

}  // namespace rngcount::gpu
