// How a job is to be run. None of this changes which samples are drawn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/names.hpp"
#include "support/portable.hpp"

namespace rngcount {

enum class BackendChoice { automatic, gpu, cpu };
constexpr auto names_of(BackendChoice) { return names("auto", "gpu", "cpu"); }

struct Shard {
  u64 part = 0;
  u64 of = 1;

  bool operator==(const Shard&) const = default;
};

struct RunOptions {
  std::vector<int> devices;  // empty for the default; one may be named twice
  bool all_devices = false;
  std::optional<unsigned> jobs;
  std::optional<std::string> checkpoint;
  std::optional<Shard> shard;
};

}  // namespace rngcount
