// From the routines of a compiled question to its Program.
#pragma once

#include "graph/program.hpp"
#include "ptx/routine.hpp"
#include "rng/generator.hpp"

namespace rngcount::nvcc {

struct Routines {
  ptx::Routine counted;              // as ptxas would assemble it
  std::optional<ptx::Routine> open;  // with its fusing open, if a proof may be wanted
  Generator generator{};
};

// One graph, if every sample takes the same words and the loops unroll. Any Op::draw that the
// routines have is kept.
std::optional<Program> unrolled_program(const Routines& routines);

// A program that reads the results of the routine's walk.
Program walked_program(const ptx::Routine& routine, Compiled compiled);

// What a proof can know of routines that do not unroll; nothing if they are too large even so.
std::optional<Passes> passes_of(const Routines& routines);

}  // namespace rngcount::nvcc
