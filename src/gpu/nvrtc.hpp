// Compiling CUDA source at run time.
#pragma once

#include <string>

namespace rngcount::gpu {

// Machine code for the architecture, or PTX if that is newer than NVRTC. It needs no GPU. Recent
// releases of NVRTC keep a cache in the driver, and to use it they wait for the driver to start.
std::string compile_module(const std::string& source, int architecture, bool uses_cache = true);

}  // namespace rngcount::gpu
