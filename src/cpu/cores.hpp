// The share of the machine's cores that a container allows.
#pragma once

#include <filesystem>
#include <optional>

namespace rngcount::cpu {

// The tightest CPU quota of this process's control groups, v1 or v2, rounded up to whole cores.
// `root` is where /proc and /sys are found.
std::optional<unsigned> quota_cores(const std::filesystem::path& root);

}  // namespace rngcount::cpu
