// One open device: its stream, its reusable memory, and the launching of kernels.
#pragma once

#include <cuda.h>

#include <functional>
#include <map>
#include <string>

#include "gpu/backend.hpp"
#include "gpu/kernels/symbols.hpp"
#include "gpu/memory.hpp"

namespace rngcount::gpu {

// A precompiled or run-time-compiled kernel, with the shape of its blocks.
struct Function {
  CUfunction handle = nullptr;
  u32 threads = 0;
  u32 shared_bytes = 0;
};

class Context {
 public:
  explicit Context(Device opened);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  // Any thread that uses the context calls this first.
  void bind() const;

  Function precompiled(Symbol symbol, u32 threads, u32 shared_bytes = 0) const;
  // The source's kernel is `extern "C" kernel`. Recent sources are not compiled again.
  Function compiled(const std::string& source, u32 threads, u32 shared_bytes);

  // A kernel of this machine code, and the filling of one of its variables.
  Function loaded(const std::string& image, const char* kernel, u32 threads);
  void fill_variable(const std::string& image, const std::string& symbol, std::string_view bytes);

  // How many blocks of the function the whole device runs at once.
  u64 resident_blocks(const Function& function) const;

  template <class Arguments>
  void launch(const Function& function, u64 blocks, Arguments arguments) const {
    launch_raw(function, static_cast<u32>(blocks), &arguments);
  }

  const Device device;
  cudaStream_t stream = nullptr;
  Buffer listed_starts, starts, results, candidates, hits, values, bulk;

 private:
  void launch_raw(const Function& function, u32 blocks, void* arguments) const;
  void unload_modules();
  CUmodule module_of(const std::string& text, const std::function<std::string()>& image);

  std::map<std::string, CUmodule> modules_;
};

}  // namespace rngcount::gpu
