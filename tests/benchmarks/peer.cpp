#include "peer.hpp"

#include <iostream>
#include <sstream>
#include <stdexcept>

namespace rngcount::peers {
namespace {

void answer(const std::string& request, const Peers& peers) {
  std::istringstream words(request);
  std::string job, method, generator, layout;
  Run run;
  words >> job >> method >> generator >> run.n >> run.blocks >> run.threads >> run.seed >>
      run.offset >> layout >> run.size;
  if (!words || run.streams() == 0 || run.size == 0) {
    throw std::runtime_error("cannot read the request '" + request + "'");
  }
  run.seed_plus_id = layout == "seed-plus-id";

  const auto peer = peers.find(job + ' ' + method + ' ' + generator);
  if (peer == peers.end()) {
    std::cout << "absent" << std::endl;
    return;
  }
  // A tiny run first, so that loading the code is not timed.
  peer->second({.n = 1024, .threads = 32, .size = run.size});
  const Outcome outcome = peer->second(run);
  std::visit([](auto result) { std::cout << result; }, outcome.result);
  std::cout << ' ' << outcome.seconds << std::endl;
}

}  // namespace

int serve(const std::function<std::string()>& greeting, const Peers& peers) try {
  std::cout.precision(17);
  std::cout << greeting() << std::endl;
  for (std::string request; std::getline(std::cin, request);) answer(request, peers);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "peer: " << error.what() << '\n';
  return 1;
}

void require_default_streams(const Run& run) {
  if (run.offset != 0 || run.seed_plus_id) {
    throw std::runtime_error("only the plain method takes an offset or seed-plus-id");
  }
}

u64 checksum(const std::vector<u64>& counts) {
  u64 sum = 0;
  for (u64 key = 0; key < counts.size(); ++key) sum += (key + 1) * counts[key];
  return sum;
}

std::vector<float> make_weights(u32 size) {
  std::vector<float> weights(size);
  for (u64 j = 0; j < size; ++j) weights[j] = static_cast<float>(j * 37 % 100 + 1) / 100;
  return weights;
}

}  // namespace rngcount::peers
