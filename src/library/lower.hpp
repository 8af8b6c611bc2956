// From a library's calls to arithmetic on raw words.
#pragma once

#include "job/question.hpp"
#include "library/draws.hpp"

namespace rngcount {

// Where the draws of a step find their words.
struct StepPlan {
  struct Call {
    Draw draw;
    u32 first_word;
    u32 result;
  };

  StepPlan(std::span<const DrawKind> draws, Layout drawn_by, Generator generator);
  StepPlan(const Program& program, Generator generator)
      : StepPlan(program.draws, program.drawn_by, generator) {}

  u32 words = 0;
  u32 turns = 0;
  std::vector<Call> calls;  // those of the first turn, then those of the second
};

// Lowers a formula, and works out its filter and the range of its keys.
Evaluation lower(Formula formula, Generator generator);

}  // namespace rngcount
