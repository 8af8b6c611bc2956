// Compilations that run on threads of their own, so that they overlap each other and CUDA's start.
#pragma once

#include <string>

namespace rngcount::gpu {

// Begins `compile_module`, unless the same one was begun lately.
void begin_compiling(const std::string& source, int architecture);

// Waits for the result of such a compilation, which it begins if need be.
std::string compiled_image(const std::string& source, int architecture);

}  // namespace rngcount::gpu
