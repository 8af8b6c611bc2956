#include "gpu/compilations.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>

#include "gpu/backend.hpp"
#include "gpu/nvrtc.hpp"

namespace rngcount::gpu {
namespace {

constexpr std::size_t kept_compilations = 64;

struct Compilation {
  std::string source;
  int architecture;
  std::shared_future<std::string> image;
};

std::mutex recent_mutex;
std::deque<Compilation> recent;

std::shared_future<std::string> image_of(const std::string& source, int architecture) {
  const std::scoped_lock lock(recent_mutex);
  const auto found = std::ranges::find_if(recent, [&](const Compilation& each) {
    return each.architecture == architecture && each.source == source;
  });
  if (found != recent.end()) return found->image;
  if (recent.size() == kept_compilations) recent.pop_front();
  recent.push_back({source, architecture,
                    std::async(std::launch::async, compile_module, source, architecture, true)});
  return recent.back().image;
}

}  // namespace

void begin_compiling(const std::string& source, int architecture) {
  image_of(source, architecture);
}

std::string compiled_image(const std::string& source, int architecture) {
  return image_of(source, architecture).get();
}

void await_compilations() {
  const std::scoped_lock lock(recent_mutex);
  for (const Compilation& each : recent) each.image.wait();
}

}  // namespace rngcount::gpu
