// The questions about users' own code, compiled in from the files that rngcount is given. Only one
// source file of a program may include this, since those files define functions that are not
// inline.
#pragma once

#include "curand_streams.hpp"

#ifndef __CUDACC__
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): these are CUDA's names
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
#endif

#include "../data/code/ball.cuh"
#include "../data/code/noise.cuh"
#include "../data/code/option.cuh"
#include "../data/code/photon.cuh"
#include "../data/code/pick.cuh"

namespace rngcount::peers {

#define RNGCOUNT_QUESTION(Name, StateType, where)                                          \
  struct Name {                                                                            \
    using State = StateType;                                                               \
    RNGCOUNT_PEER static bool holds(State& state, [[maybe_unused]] const float* weights) { \
      return where;                                                                        \
    }                                                                                      \
  }
RNGCOUNT_QUESTION(CodeGumbel, Philox, (isinf(noise::gumbel<float, false>(curand_uniform(&state)))));
RNGCOUNT_QUESTION(CodeBest, Philox, noise::best_of_four(&state, 3.0F) != 0);
RNGCOUNT_QUESTION(CodeLogNormal, Philox, curand_log_normal(&state, 0.0F, 1.0F) > 50);
RNGCOUNT_QUESTION(CodePath, Xorwow, mean_price<double>(&state, 100, 40.0, 0.03, 0.2) > 50);
RNGCOUNT_QUESTION(CodePick, Xorwow, pick(weights, 100, &state) == 100);
RNGCOUNT_QUESTION(CodeBall, Philox, in_ball(&state).e[2] > 0.99F);
RNGCOUNT_QUESTION(CodePhoton, Xorwow, collisions(state, 5.0F, 0.9F) > 40);
RNGCOUNT_QUESTION(CodePoisson, Mrg32k3a, curand_poisson(&state, 20.0) > 35);

// Calls add("JOB", "GENERATOR", question) for each.
template <class Add>
void for_each_question(Add add) {
  add("code-gumbel", "philox", CodeGumbel{});
  add("code-best", "philox", CodeBest{});
  add("code-log-normal", "philox", CodeLogNormal{});
  add("code-path", "xorwow", CodePath{});
  add("code-pick", "xorwow", CodePick{});
  add("code-ball", "philox", CodeBall{});
  add("code-photon", "xorwow", CodePhoton{});
  add("code-poisson", "mrg32k3a", CodePoisson{});
}

}  // namespace rngcount::peers
