// Compiling CUDA source at run time.
#pragma once

#include <span>
#include <string>

namespace rngcount::gpu {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

// The headers that generated code includes, as they were at build time.
std::span<const EmbeddedHeader> embedded_headers();

// Machine code for the architecture, or PTX if that is newer than NVRTC. It needs no GPU.
std::string compile_module(const std::string& source, int architecture);

}  // namespace rngcount::gpu
