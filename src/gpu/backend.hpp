// The GPU back end. Nothing loads CUDA until `survey` or `compiler` is called.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "job/backend.hpp"

namespace rngcount::gpu {

struct Device {
  int ordinal = 0;
  std::string name;
  int architecture = 0;  // 90 for compute capability 9.0
  u32 multiprocessors = 0;
  u32 threads_per_multiprocessor = 0;
  u64 shared_memory = 0;  // the most that a block may have
  u64 memory = 0;
  bool fast_fp64 = false;      // FP64 runs at half the FP32 rate; if not, integer kernels are used
  bool byte_matrices = false;  // its tensor cores multiply matrices of 16 x 32 bytes
};

struct Survey {
  std::vector<Device> devices;
  std::string problem;  // why there are none
};

struct Compiler {
  std::string version;  // "13.0"; empty if NVRTC cannot be used
  std::string problem;
};

// The CUDA version of this build, or "" if it has none.
std::string built_with();

// False only if there is surely no GPU. It makes no CUDA call, and takes microseconds.
bool may_be_present();

// Each of these does its work on the first call, and remembers the result.
const Survey& survey();
const Compiler& compiler();

// Compiles a small kernel, and says why that failed, if it did. `compiler` only loads NVRTC.
std::string trouble_with_compiler();

// Loads NVRTC and runs it once. That takes as long as starting CUDA, so another thread may do it
// meanwhile. It throws nothing, since the real compilation will meet any failure again.
void warm_up_compiler();

// Starts the device, and says why it cannot take work just now, if it cannot: another process
// holds it or its memory, or this build has no code for it.
std::string trouble_with(const Device& device);

// Whether the job's kernel is compiled at run time.
bool needs_compiler(const Job& job);

// A hint that the job is likely to follow, so that its compilation can begin on another thread. The
// device need not have started. The process must await all compilations before it ends.
void expect(const Job& job, const Device& device);
void await_compilations();

// The back end's workers share its memory, so it must run only one job at a time.
std::unique_ptr<Backend> open(const Device& device);

}  // namespace rngcount::gpu
