// libFuzzer target: any bytes are either refused, or PTX whose functions can be walked, unrolled
// and called.
#include <cstdlib>

#include "ptx/callable.hpp"
#include "ptx/executor.hpp"
#include "ptx/source.hpp"
#include "ptx/translate.hpp"
#include "support/error.hpp"

using namespace rngcount;

namespace {

// Unrolls a sample, and then again with the loop cut that was too long.
void execute(const ptx::Routine& routine, ptx::Executor::Options options) {
  const std::vector<ptx::Registers> live = ptx::live_registers(routine);
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      ptx::Executor executor(routine, live, options);
      for (const NodeId root : executor.run_sample().roots()) {
        if (root >= executor.nodes.graph.nodes().size()) std::abort();
      }
      return;
    } catch (const ptx::TooLarge& error) {
      if (!error.loop) return;
      options.cut.insert(*error.loop);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) try {
  const ptx::Module module = ptx::read_module({data, data + size}, "fuzz");
  // The length chooses the options, so that every input is also a plain file of PTX.
  const ptx::Bindings bindings{
      static_cast<ptx::Fusing>(size % 4),
      {Value(0.57F)},
      {std::make_shared<const Table>(Table{"weights", Type::f32, {0, 0x3f000000, 0x3f800000}})},
      3,
      33};
  for (const auto& [name, function] : module.functions) {
    if (!function.has_body) continue;
    if (size % 5 == 0) ptx::find_callable({&module, 1}, name);
    const ptx::Routine routine = ptx::translate(module, function, bindings);
    ptx::digest_of(routine);
    ptx::may_cache_normals(routine);
    if (std::ranges::count(routine.graph.nodes(), Op::draw, &Node::op) == 0) ptx::walk_of(routine);
    execute(routine, {{0, UINT32_MAX}, size % 4 >= 2, {}, size % 3 == 0, 20'000});
  }
  return 0;
} catch (const UsageError&) {
  return 0;
}
