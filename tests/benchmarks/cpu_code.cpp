// Users' own code on cuRAND's host functions.
#include "host.hpp"
#include "user_code.hpp"

namespace rngcount::peers {
namespace {

template <class Question>
Outcome count_on_host(const Run& run) {
  const std::vector<float> weights = make_weights(run.size);
  return count_streams(run, [&](u64 stream) {
    auto state = start_stream<typename Question::State>(run, stream);
    u64 hits = 0;
    for (u64 left = run.samples_of(stream); left != 0; --left)
      hits += Question::holds(state, weights.data());
    return hits;
  });
}

}  // namespace

void add_code_on_host(Peers& peers) {
  for_each_question([&](const std::string& job, const std::string& generator, auto question) {
    peers[job + " plain " + generator] = count_on_host<decltype(question)>;
  });
}

}  // namespace rngcount::peers
