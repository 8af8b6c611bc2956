#include "gpu/context.hpp"

#include "gpu/compilations.hpp"
#include "gpu/shared_library.hpp"

namespace rngcount::gpu {
namespace {

constexpr std::size_t kept_modules = 64;

struct Driver {
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  RNGCOUNT_IMPORT(library, cuGetErrorString);
  RNGCOUNT_IMPORT(library, cuModuleLoadData);
  RNGCOUNT_IMPORT(library, cuModuleUnload);
  RNGCOUNT_IMPORT(library, cuModuleGetFunction);
  RNGCOUNT_IMPORT(library, cuModuleGetGlobal_v2);
  RNGCOUNT_IMPORT(library, cuMemcpyHtoDAsync_v2);
  RNGCOUNT_IMPORT(library, cuFuncSetAttribute);
  RNGCOUNT_IMPORT(library, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  RNGCOUNT_IMPORT(library, cuLaunchKernel);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

void check(CUresult status, const char* doing) {
  if (status == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  const bool known = driver().cuGetErrorString(status, &reason) == CUDA_SUCCESS;
  fail(doing, known ? reason : "unknown error");
}

}  // namespace

Context::Context(Device opened) : device(std::move(opened)) {
  bind();
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "starting");
  // The first clearing and the first copy each load a part of the driver.
  download(results.zeroed<u64>(1024, stream), 1, stream);
}

Context::~Context() {
  // These fail only after an error that has been reported already.
  static_cast<void>(cudaSetDevice(device.ordinal));
  unload_modules();
  static_cast<void>(cudaStreamDestroy(stream));
}

void Context::bind() const { check(cudaSetDevice(device.ordinal), "starting"); }

Function Context::precompiled(Symbol symbol, u32 threads, u32 shared_bytes) const {
  bind();
  Function function{nullptr, threads, shared_bytes};
  check(cudaGetFuncBySymbol(&function.handle, symbol), "loading a kernel");
  return function;
}

CUmodule Context::module_of(const std::string& text, const std::function<std::string()>& image) {
  bind();
  if (const auto found = modules_.find(text); found != modules_.end()) return found->second;
  CUmodule module = nullptr;
  check(driver().cuModuleLoadData(&module, image().data()), "loading a compiled expression");
  return modules_[text] = module;
}

Function Context::loaded(const std::string& image, const char* kernel, u32 threads) {
  Function function{nullptr, threads};
  check(driver().cuModuleGetFunction(&function.handle, module_of(image, [&] { return image; }),
                                     kernel),
        "loading a kernel");
  return function;
}

void Context::fill_variable(const std::string& image, const std::string& symbol,
                            std::string_view bytes) {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  check(driver().cuModuleGetGlobal_v2(&address, &size, modules_.at(image), symbol.c_str()),
        "finding a variable");
  check(driver().cuMemcpyHtoDAsync_v2(address, bytes.data(), std::min(size, bytes.size()), stream),
        "copying to the device");
}

Function Context::compiled(const std::string& source, u32 threads, u32 shared_bytes) {
  bind();
  if (modules_.size() >= kept_modules && !modules_.contains(source)) unload_modules();
  CUmodule module = module_of(source, [&] { return compiled_image(source, device.architecture); });
  Function function{nullptr, threads, shared_bytes};
  check(driver().cuModuleGetFunction(&function.handle, module, "kernel"), "loading a kernel");
  check(
      driver().cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  static_cast<int>(shared_bytes)),
      "reserving shared memory");
  return function;
}

u64 Context::resident_blocks(const Function& function) const {
  int blocks = 0;
  check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, function.handle, static_cast<int>(function.threads), function.shared_bytes),
        "sizing a launch");
  return u64{device.multiprocessors} * static_cast<u64>(std::max(blocks, 1));
}

void Context::launch_raw(const Function& function, u32 blocks, void* arguments) const {
  check(driver().cuLaunchKernel(function.handle, blocks, 1, 1, function.threads, 1, 1,
                                function.shared_bytes, stream, &arguments, nullptr),
        "launching a kernel");
}

void Context::unload_modules() {
  for (const auto& [source, module] : modules_) static_cast<void>(driver().cuModuleUnload(module));
  modules_.clear();
}

}  // namespace rngcount::gpu
