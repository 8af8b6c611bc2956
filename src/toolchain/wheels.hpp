// The CUDA Toolkit that NVIDIA's wheels make, where pip has installed them beside this program.
#pragma once

#include <filesystem>
#include <optional>

namespace rngcount {

// The toolkit's folder, if it has this file, such as include/curand_kernel.h. Other packages bring
// only some of the wheels.
std::optional<std::filesystem::path> wheel_toolkit_with(const std::filesystem::path& file);

}  // namespace rngcount
