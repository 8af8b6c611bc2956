// A sampler often calls itself just once, as Marsaglia and Tsang's does for a shape below 1.
// Inlined to the full depth, it would take minutes to compile.
#include "ptx/executor.hpp"
#include "ptx/translate.hpp"

namespace rngcount::ptx {
namespace {

bool has_depth_fault(const auto& faults) {
  return std::ranges::any_of(
      faults, [](const auto& fault) { return fault.what.find(nests_too_deep) != fault.what.npos; });
}

// One pass of each loop, from any values, stands for all its passes.
bool may_go_too_deep(const Routine& routine) {
  if (!has_depth_fault(routine.faults)) return false;
  Executor::Options options{{0, UINT32_MAX}, true, {}, true};
  for (u32 block = 0; block < routine.blocks.size(); ++block) {
    if (routine.blocks[block].loop_end != 0) options.cut.insert(block);
  }
  const std::vector<Registers> live = live_registers(routine);
  try {
    return has_depth_fault(Executor(routine, live, options).run_sample().faults);
  } catch (const TooLarge&) {
    return true;
  }
}

}  // namespace

Routine translate_shallowly(const Module& module, const Function& function,
                            const Bindings& bindings) {
  Bindings shallow = bindings;
  for (const int depth : {2, 4}) {
    shallow.deepest_recursion = depth;
    Routine routine = translate(module, function, shallow);
    if (!may_go_too_deep(routine)) return routine;
  }
  return translate(module, function, bindings);
}

}  // namespace rngcount::ptx
