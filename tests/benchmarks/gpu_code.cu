// Users' own code in a plain kernel. Its streams are set up as a tuned kernel's are.
#include "device.cuh"
#include "user_code.hpp"

namespace rngcount::peers {
namespace {

template <class Question, class Index>
__global__ void count_hits(Streams<typename Question::State> streams, Share<Index> share,
                           const float* __restrict__ weights, u64* total) {
  auto state = streams.mine();
  Index hits = 0;
  for (Index left = share.each + share.extra(); left != 0; --left)
    hits += Question::holds(state, weights);
  add_to(total, hits);
}

template <class Question>
Outcome count_on_gpu(const Run& run) {
  const std::vector<float> weights = make_weights(run.size);
  const Buffer<float> table(weights.size());
  check(cudaMemcpy(table.data(), weights.data(), weights.size() * sizeof(float),
                   cudaMemcpyHostToDevice));
  const Buffer<u64> total(1);
  const double seconds = seconds_with_streams<typename Question::State>(run, [&](auto streams) {
    with_share(run, [&](auto share) {
      count_hits<Question><<<run.blocks, run.threads>>>(streams, share, table.data(), total.data());
    });
  });
  return {total.download()[0], seconds};
}

}  // namespace

void add_code_kernels(Peers& peers) {
  for_each_question([&](const std::string& job, const std::string& generator, auto question) {
    peers[job + " plain " + generator] = count_on_gpu<decltype(question)>;
  });
}

}  // namespace rngcount::peers
