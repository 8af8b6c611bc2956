// From a function of PTX to a Routine.
#pragma once

#include "ptx/module.hpp"
#include "ptx/routine.hpp"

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
};

// Inlines every call. It throws a UsageError, with the source line, for what one thread cannot
// model. The first objects are the function's results and parameters, in that order; the object of
// a kernel's parameter is what that points to. The tables follow them.
Routine translate(const Module& module, const Function& function, const Bindings& bindings);

// A table's entries as they lie in a device array.
std::string bytes_of(const Table& table);

// Whether a variable of a module has the table's name, so that the table gives its values.
bool fills(const Table& table, const Variable& variable);

}  // namespace rngcount::ptx
