// Where NVRTC lies, with its builtins and the toolkit's headers.
#pragma once

#include <filesystem>
#include <string>

namespace rngcount::gpu {

std::string library_name();

// It is loaded on first use, and is null if it was not found.
void* nvrtc_library();

std::filesystem::path library_folder();

bool load_builtins(const std::string& version);

// The folder of curand_kernel.h, which only the reference kernel needs.
std::filesystem::path toolkit_headers();

}  // namespace rngcount::gpu
