// Compiling CUDA source at run time.
#pragma once

#include <string>

namespace rngcount::gpu {

// Machine code for the architecture, or PTX if that is newer than NVRTC. It needs no GPU.
std::string compile_module(const std::string& source, int architecture);

}  // namespace rngcount::gpu
