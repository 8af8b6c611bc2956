// From a function of PTX to a Routine.
#pragma once

#include "ptx/module.hpp"
#include "ptx/routine.hpp"
#include "ptx/tables.hpp"

namespace rngcount::ptx {

// What becomes of a product and a sum that the text leaves apart.
enum class Fusing {
  none,          // They stay apart.
  as_assembled,  // They fuse where ptxas fuses them.
  open_in_ptx,   // They stay apart, and an Op::pin marks those that have a rounding suffix.
  // The same for the output of --fmad=false, in which nvcc gives every one that suffix. So it pins
  // only in inline assembly.
  open_in_source,
};

// What the PTX refers to but does not hold. library/curand_marks.cuh has the instructions that read
// it.
struct Bindings {
  Fusing fusing = Fusing::as_assembled;
  std::vector<Value> parameters;
  std::vector<std::shared_ptr<const Table>> tables;
  u64 blocks = 1, threads = 1;
  std::map<std::string, Declaration> declarations;  // of the variables that tables fill, by symbol
  int deepest_recursion = 64;
};

// The words of the fault that stands in the place of a call that is not inlined.
constexpr std::string_view nests_too_deep = "nests calls more than";

// Inlines every call. It throws a UsageError, with the source line, for what one thread cannot
// model. The first objects are the function's results and parameters, in that order; the object of
// a kernel's parameter is what that points to. The tables follow them.
Routine translate(const Module& module, const Function& function, const Bindings& bindings);

// The same, but it inlines only a few levels of recursion if no sample can go deeper.
Routine translate_shallowly(const Module& module, const Function& function,
                            const Bindings& bindings);

}  // namespace rngcount::ptx
