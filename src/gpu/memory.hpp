// Device memory, and copies to and from it.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <span>
#include <vector>

#include "gpu/check.hpp"

namespace rngcount::gpu {

// An allocation that only grows, so that tiles and jobs reuse it.
class Buffer {
 public:
  // Room for `count` items. Growing loses the contents.
  template <class T>
  T* reserve(std::size_t count) {
    if (count * sizeof(T) > bytes_) {
      bytes_ = 0;
      memory_.reset();
      void* memory = nullptr;
      check(cudaMalloc(&memory, count * sizeof(T)), "allocating memory");
      memory_.reset(memory);
      bytes_ = count * sizeof(T);
    }
    return static_cast<T*>(memory_.get());
  }

  template <class T>
  T* zeroed(std::size_t count, cudaStream_t stream) {
    T* const items = reserve<T>(count);
    check(cudaMemsetAsync(items, 0, count * sizeof(T), stream), "clearing memory");
    return items;
  }

  template <class T>
  const T* upload(std::span<const T> from, cudaStream_t stream) {
    T* const items = reserve<T>(from.size());
    check(cudaMemcpyAsync(items, from.data(), from.size_bytes(), cudaMemcpyHostToDevice, stream),
          "copying to the device");
    return items;
  }

 private:
  struct Free {
    // This fails only after an error that has been reported already.
    void operator()(void* memory) const { static_cast<void>(cudaFree(memory)); }
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t bytes_ = 0;
};

// Filling fresh memory is mostly page faults, of which large pages take far fewer. The system may
// decline.
template <class T>
void reserve_in_large_pages(std::vector<T>& items, std::size_t count) {
  constexpr std::size_t page = std::size_t{2} << 20;
  items.reserve(count);
  void* start = items.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
}

// Waits for the stream, so it also reports what went wrong in a kernel.
template <class T>
std::vector<T> download(const T* from, std::size_t count, cudaStream_t stream) {
  std::vector<T> items;
  reserve_in_large_pages(items, count);
  items.resize(count);
  check(cudaMemcpyAsync(items.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, stream),
        "running a kernel");
  check(cudaStreamSynchronize(stream), "running a kernel");
  return items;
}

}  // namespace rngcount::gpu
