#include "gpu/backend.hpp"

#include "gpu/compilations.hpp"
#include "gpu/program_source.hpp"
#include "gpu/survey.hpp"
#include "gpu/workers.hpp"

namespace rngcount::gpu {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const Device& device) : context_(device) {}

  std::string description() const override { return context_.device.name; }

  std::vector<std::unique_ptr<Worker>> workers(const Job& job) override {
    context_.bind();
    std::vector<std::unique_ptr<Worker>> one;
    if (const auto* scan = std::get_if<Scan>(&job.question)) {
      one.push_back(scan_worker(context_, job, *scan));
    } else {
      one.push_back(evaluation_worker(context_, job, std::get<Evaluation>(job.question)));
    }
    return one;
  }

 private:
  Context context_;
};

}  // namespace

std::optional<std::vector<Hit>> download_hits(const Context& context, const List<Pair>& list,
                                              u64 size) {
  if (size > list.capacity) return std::nullopt;
  std::vector<Hit> hits;
  if (size == 0) return hits;
  for (const Pair& hit : download(list.items, size, context.stream))
    hits.push_back({hit.first, hit.second});
  return hits;
}

std::string trouble_with(const Device& device) {
  if (std::string problem = trouble_with_age(device); !problem.empty()) return problem;
  constexpr std::size_t working_memory = std::size_t{256} << 20;
  cudaFuncAttributes kernel{};
  std::size_t free = 0;
  std::size_t total = 0;
  cudaError_t status = cudaSetDevice(device.ordinal);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&kernel, verify_symbol());
  if (status == cudaSuccess) status = cudaMemGetInfo(&free, &total);
  if (status == cudaSuccess && free < working_memory) status = cudaErrorMemoryAllocation;
  if (status == cudaSuccess) return {};
  // Left in place, the error would be taken for that of the next launch on another device.
  static_cast<void>(cudaGetLastError());
  return device.name + " cannot be used: " + cudaGetErrorString(status);
}

bool needs_compiler(const Job& job) {
  const auto* evaluation = std::get_if<Evaluation>(&job.question);
  if (evaluation == nullptr) return false;
  return job.kernel == Kernel::fast || !counts_uniform_one(evaluation->formula);
}

void expect(const Job& job, const Device& device) {
  if (needs_compiler(job)) begin_compiling(source_of(job, device).text, device.architecture);
}

std::unique_ptr<Backend> open(const Device& device) { return std::make_unique<GpuBackend>(device); }

}  // namespace rngcount::gpu
