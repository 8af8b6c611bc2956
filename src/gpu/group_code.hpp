// The choice among the classes of kernels/groups.cuh, and the shared memory that it takes.
#pragma once

#include <string>

#include "gpu/backend.hpp"

namespace rngcount::gpu {

// Tables up to this many entries in all are read from shared memory, beside the groups.
constexpr u64 shared_table_entries = 1024;

struct GroupCode {
  std::string type = "StoredGroups";
  u32 shared_bytes = 0;
  u32 threads = 128;
  bool branches = false;
};

GroupCode group_code(const Evaluation& evaluation, const Device& device);

}  // namespace rngcount::gpu
