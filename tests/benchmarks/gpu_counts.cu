// Counting kernels: the plain one, and the same test in a tuned loop.

#include <cuda_fp16.h>

#include "device.cuh"

namespace rngcount::peers {
namespace {

struct HalfEdge : Event<DrawKind::uniform> {
  static RNGCOUNT_PEER bool holds(const float* u) { return __half2float(__float2half(u[0])) == 1; }
};

template <class Event, class State>
__global__ void __launch_bounds__(1024) plain_kernel(Run run, u64* total) {
  add_to(total, count_plainly<Event, State>(run, thread_id()));
}

template <class Event, class State, class Index>
__global__ void tuned_kernel(Streams<State> streams, Share<Index> share, u64* total) {
  Index hits = 0;
  for_each_sample<Event::kind, Event::draws>(
      streams, share, [&](const auto* values) { hits += Event::holds(values); });
  add_to(total, hits);
}

template <class Event, class State>
Outcome plain(const Run& run) {
  const Buffer<u64> total(1);
  const double seconds = device_seconds(
      [&] { plain_kernel<Event, State><<<run.blocks, run.threads>>>(run, total.data()); });
  return {total.download()[0], seconds};
}

template <class Event, class State>
Outcome tuned(const Run& run) {
  const Buffer<u64> total(1);
  const double seconds = seconds_with_streams<State>(run, [&](auto streams) {
    with_share(run, [&](auto share) {
      tuned_kernel<Event><<<run.blocks, run.threads>>>(streams, share, total.data());
    });
  });
  return {total.download()[0], seconds};
}

template <class Event, class State>
void add(Peers& peers, const std::string& job, const std::string& generator) {
  peers[job + " plain " + generator] = plain<Event, State>;
  peers[job + " unrolled " + generator] = tuned<Event, State>;
}

}  // namespace

void add_count_kernels(Peers& peers) {
  for_each_event(
      [&](const char* job, auto event) { add<decltype(event), Philox>(peers, job, "philox"); });
  add<HalfEdge, Philox>(peers, "half", "philox");
  add<HalfEdge, Xorwow>(peers, "half", "xorwow");
  add<DoubleEdge, Xorwow>(peers, "double", "xorwow");
  add<TwoWindows, Mrg32k3a>(peers, "windows", "mrg32k3a");
  add<NormalTail, Philox>(peers, "tail", "philox");
  for_each_generator([&](const std::string& name, auto state, curandRngType_t) {
    add<Edge, decltype(state)>(peers, "edge", name);
    add<Chance<2>, decltype(state)>(peers, "coin", name);
    add<Circle, decltype(state)>(peers, "circle", name);
  });
  // MRG32k3a has no such peer: its uniform does not follow from its word.
  peers["edge raw-words philox"] = tuned<EdgeWord, Philox>;
  peers["edge raw-words xorwow"] = tuned<EdgeWord, Xorwow>;
}

}  // namespace rngcount::peers
