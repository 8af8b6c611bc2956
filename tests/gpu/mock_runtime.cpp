// Stands in for the calls by which the program finds and tries GPUs. The linker sends each call of
// the CUDA runtime to the function here whose symbol is that call's name after `mock_`.
// MOCK_FIRST_GPU leaves out the cards before that one.
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

namespace rngcount::test {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;

struct Card {
  std::string_view name;
  int major = 9;
  cudaError_t on_starting = cudaSuccess;
  cudaError_t on_loading = cudaSuccess;
  std::size_t free_memory = gibibyte;
};

constexpr std::array all_cards{
    Card{.name = "Sound"}, Card{.name = "Old", .major = 6},
    Card{.name = "Taken", .on_starting = cudaErrorDevicesUnavailable},
    Card{.name = "Foreign", .on_loading = cudaErrorNoKernelImageForDevice},
    Card{.name = "Full", .free_memory = 1 << 20}};

std::span<const Card> cards() {
  const char* const first = std::getenv("MOCK_FIRST_GPU");
  return std::span(all_cards).subspan(first != nullptr ? std::stoul(first) : 0);
}

const Card* current = all_cards.data();

}  // namespace

cudaError_t count_devices(int* count) asm("mock_cudaGetDeviceCount");
cudaError_t describe(cudaDeviceProp* properties, int ordinal) asm("mock_cudaGetDeviceProperties");
cudaError_t get_attribute(int* value, cudaDeviceAttr, int) asm("mock_cudaDeviceGetAttribute");
cudaError_t start(int ordinal) asm("mock_cudaSetDevice");
cudaError_t load(cudaFuncAttributes*, const void*) asm("mock_cudaFuncGetAttributes");
cudaError_t get_memory(std::size_t* free, std::size_t* total) asm("mock_cudaMemGetInfo");
int check_access(const char* path, int mode) asm("mock_access");

int check_access(const char* path, int mode) {
  return std::string_view(path) == "/dev/nvidiactl" ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

cudaError_t count_devices(int* count) {
  *count = static_cast<int>(cards().size());
  return cudaSuccess;
}

cudaError_t describe(cudaDeviceProp* properties, int ordinal) {
  const Card& card = cards()[ordinal];
  *properties = {};
  card.name.copy(properties->name, card.name.size());
  properties->major = card.major;
  properties->multiProcessorCount = 2;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->sharedMemPerBlockOptin = 64 << 10;
  properties->totalGlobalMem = gibibyte;
  return cudaSuccess;
}

cudaError_t get_attribute(int* value, cudaDeviceAttr /*attribute*/, int /*ordinal*/) {
  *value = 2;
  return cudaSuccess;
}

cudaError_t start(int ordinal) {
  current = &cards()[ordinal];
  return current->on_starting;
}

cudaError_t load(cudaFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return current->on_loading;
}

cudaError_t get_memory(std::size_t* free, std::size_t* total) {
  *free = current->free_memory;
  *total = gibibyte;
  return cudaSuccess;
}

}  // namespace rngcount::test
