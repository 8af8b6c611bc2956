// From a front end's programs to the formulas that back ends take.
#pragma once

#include "graph/ops.hpp"
#include "job/question.hpp"
#include "library/library.hpp"

namespace rngcount {

inline Math math_of(const Program& program) {
  return math_of(program.graph, program.roots(), program.draws);
}

// The program as a library runs it: the short names are that library's draws, and a call such as
// curand_uniform() is always cuRAND's. Throws a UsageError for what the library does not model.
Program under_library(Program program, Layout layout, Generator generator);

// A hash of what the program computes, as checkpoints store it. It includes what a library does to
// the results of cuRAND.
u64 stored_digest(const Program& program, Generator generator);

// The program as nvcc would fuse it with that generator's draws, of which a double may be a
// product.
Program fused_with_draws(const Program& open, Generator generator);

// Whether it reads its first draw as a word, and not as a uniform too.
bool reads_first_as_word(const Program& program);

// Gives a program a `value`, unless it has one: its first draw, as a real number unless it is read
// only as a word.
Program with_default_value(Program program, const Library& library, Generator generator);

// These outputs of the program, and its faults. The lattice's padding is masked out.
Formula formula_of(const Program& program, Outputs outputs, const Lattice& lattice = {});

}  // namespace rngcount
