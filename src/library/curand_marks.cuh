// What a question is compiled with, so that its PTX says what it draws and what it gives.
//
// A mark is an instruction of our own, which ptx/marks.cpp reads. To ptxas it is a comment.
// A cuRAND state becomes a position in the stream, and a raw word becomes a mark. All that cuRAND
// builds on raw words is left as it is. So a copy of a state acts as it does in cuRAND.
#pragma once

// cuRAND defines its states and generators, and then includes its distributions. These names move
// the former out of the way, and hold the latter back.
#define CURAND_UNIFORM_H_
#define CURAND_NORMAL_H_
#define CURAND_LOGNORMAL_H_
#define CURAND_POISSON_H_
#define CURAND_DISCRETE_H_
#define __cr_lgamma_table nullptr
#define curandState real_curandState
#define curandState_t real_curandState_t
#define curandStateXORWOW real_curandStateXORWOW
#define curandStateXORWOW_t real_curandStateXORWOW_t
#define curandStateMRG32k3a real_curandStateMRG32k3a
#define curandStateMRG32k3a_t real_curandStateMRG32k3a_t
#define curandStatePhilox4_32_10 real_curandStatePhilox4_32_10
#define curandStatePhilox4_32_10_t real_curandStatePhilox4_32_10_t
#include <curand_kernel.h>
#undef CURAND_UNIFORM_H_
#undef CURAND_NORMAL_H_
#undef CURAND_LOGNORMAL_H_
#undef CURAND_POISSON_H_
#undef CURAND_DISCRETE_H_
#undef __cr_lgamma_table
#undef curandState
#undef curandState_t
#undef curandStateXORWOW
#undef curandStateXORWOW_t
#undef curandStateMRG32k3a
#undef curandStateMRG32k3a_t
#undef curandStatePhilox4_32_10
#undef curandStatePhilox4_32_10_t

#define RNGCOUNT_MARKED __forceinline__ __device__

namespace rngcount_marks {

RNGCOUNT_MARKED unsigned next_word(unsigned long long& position) {
  unsigned word;
  asm volatile("//rngcount.draw %0, %1, %2;" : "=r"(word), "=l"(position) : "l"(position));
  return word;
}

}  // namespace rngcount_marks

// The members after the position are those that cuRAND's distributions use.
#define RNGCOUNT_STATE(Name)                                                                   \
  typedef struct Name {                                                                        \
    unsigned long long position;                                                               \
    int boxmuller_flag, boxmuller_flag_double;                                                 \
    float boxmuller_extra;                                                                     \
    double boxmuller_extra_double;                                                             \
  } Name##_t;                                                                                  \
  RNGCOUNT_MARKED void skipahead(unsigned long long words, Name* state) {                      \
    state->position += words;                                                                  \
  }                                                                                            \
  RNGCOUNT_MARKED void skipahead_sequence(unsigned long long, Name*) {                         \
    asm volatile("//rngcount.skip_sequence;");                                                 \
  }                                                                                            \
  RNGCOUNT_MARKED void curand_init(unsigned long long, unsigned long long, unsigned long long, \
                                   Name*) {                                                    \
    asm volatile("//rngcount.init;");                                                          \
  }
RNGCOUNT_STATE(curandStateXORWOW)
RNGCOUNT_STATE(curandStateMRG32k3a)
RNGCOUNT_STATE(curandStatePhilox4_32_10)
typedef curandStateXORWOW curandState, curandState_t;

RNGCOUNT_MARKED unsigned curand(curandStateXORWOW* state) {
  return rngcount_marks::next_word(state->position);
}
RNGCOUNT_MARKED unsigned curand(curandStatePhilox4_32_10* state) {
  return rngcount_marks::next_word(state->position);
}
RNGCOUNT_MARKED uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}
RNGCOUNT_MARKED double curand_MRG32k3a(curandStateMRG32k3a* state) {
  return rngcount_marks::next_word(state->position);
}
RNGCOUNT_MARKED unsigned curand(curandStateMRG32k3a* state) {
  return static_cast<unsigned>(curand_MRG32k3a(state) * MRG32K3A_BITS_NORM);
}
RNGCOUNT_MARKED void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  skipahead_sequence(count, state);
}

// clang-format off
#include <curand_uniform.h>
#include <curand_normal.h>
#include <curand_lognormal.h>
#include <curand_poisson.h>
#include <curand_discrete2.h>
// clang-format on

namespace rngcount_marks {

// `set<K>` gives Slot K a value, and `input<K>` reads the K-th draw of a library. No product fuses
// through a `pin`.
#define RNGCOUNT_MARKS(T, type, constraint)                                             \
  template <int K>                                                                      \
  RNGCOUNT_MARKED void get(T& value) {                                                  \
    asm volatile("//rngcount.get." type " %0, %1;" : "=" constraint(value) : "n"(K));   \
  }                                                                                     \
  template <int K>                                                                      \
  RNGCOUNT_MARKED void set(T value) {                                                   \
    asm volatile("//rngcount.set." type " %0, %1;" ::"n"(K), constraint(value));        \
  }                                                                                     \
  template <int K>                                                                      \
  RNGCOUNT_MARKED void input(T& value) {                                                \
    asm volatile("//rngcount.input." type " %0, %1;" : "=" constraint(value) : "n"(K)); \
  }                                                                                     \
  template <int K>                                                                      \
  RNGCOUNT_MARKED void parameter(T& value) {                                            \
    asm("//rngcount.parameter." type " %0, %1;" : "=" constraint(value) : "n"(K));      \
  }                                                                                     \
  RNGCOUNT_MARKED T pin(T value) {                                                      \
    asm("//rngcount.pin." type " %0, %0;" : "+" constraint(value));                     \
    return value;                                                                       \
  }
RNGCOUNT_MARKS(unsigned short, "u16", "h")  // for a bool
RNGCOUNT_MARKS(int, "s32", "r")
RNGCOUNT_MARKS(unsigned, "u32", "r")
RNGCOUNT_MARKS(long long, "s64", "l")
RNGCOUNT_MARKS(unsigned long long, "u64", "l")
RNGCOUNT_MARKS(float, "f32", "f")
RNGCOUNT_MARKS(double, "f64", "d")

struct Launch {};

// One thread of the plain kernel, as nvcc/plain.cuh has it for a real one. The reader takes one
// pass of its loop, but the compiler sees a loop, and so moves and fuses what it would in one.
template <class State>
struct Thread {
  __forceinline__ __device__ explicit Thread(Launch) {}

  template <class T, int K>
  __forceinline__ __device__ T parameter() const {
    T value;
    rngcount_marks::parameter<K>(value);
    return value;
  }

  template <class T, int K>
  __forceinline__ __device__ T* table() const {
    T* address;
    asm("//rngcount.table.u64 %0, %1;" : "=l"(address) : "n"(K));
    return address;
  }

  template <class T, int K>
  __forceinline__ __device__ T input() const {
    T value;
    rngcount_marks::input<K>(value);
    return value;
  }

  __forceinline__ __device__ bool has_samples() const { return true; }

  __forceinline__ __device__ void begin(State& state, long& index, long& thread) {
    get<0>(state.position);
    get<1>(reinterpret_cast<unsigned&>(state.boxmuller_flag));
    get<2>(reinterpret_cast<unsigned&>(state.boxmuller_flag_double));
    get<3>(state.boxmuller_extra);
    get<4>(state.boxmuller_extra_double);
    asm volatile("//rngcount.index.s64 %0;" : "=l"(index));
    asm("//rngcount.thread.s64 %0;" : "=l"(thread));
  }

  template <int K, class T>
  __forceinline__ __device__ void give(T result) {
    set<K>(result);
  }

  __forceinline__ __device__ void give_nothing() { asm volatile("//rngcount.unanswered;"); }

  // Returns whether another sample follows.
  __forceinline__ __device__ bool end(const State& state) {
    set<0>(state.position);
    set<1>(state.boxmuller_flag);
    set<2>(state.boxmuller_flag_double);
    set<3>(state.boxmuller_extra);
    set<4>(state.boxmuller_extra_double);
    int again;
    asm volatile("//rngcount.end %0;" : "=r"(again));
    return again != 0;
  }
};

}  // namespace rngcount_marks

// Under --fmad=false nvcc writes every product and sum as if the source had pinned its rounding.
#ifdef RNGCOUNT_MARK_PINS
namespace rngcount_marks {
#define RNGCOUNT_PINNED(T, add, subtract, multiply)                                 \
  RNGCOUNT_MARKED T pinned##add(T a, T b) { return add(pin(a), pin(b)); }           \
  RNGCOUNT_MARKED T pinned##subtract(T a, T b) { return subtract(pin(a), pin(b)); } \
  RNGCOUNT_MARKED T pinned##multiply(T a, T b) { return pin(multiply(a, b)); }
RNGCOUNT_PINNED(float, __fadd_rn, __fsub_rn, __fmul_rn)
RNGCOUNT_PINNED(double, __dadd_rn, __dsub_rn, __dmul_rn)
}  // namespace rngcount_marks
#define __fadd_rn rngcount_marks::pinned__fadd_rn
#define __fsub_rn rngcount_marks::pinned__fsub_rn
#define __fmul_rn rngcount_marks::pinned__fmul_rn
#define __dadd_rn rngcount_marks::pinned__dadd_rn
#define __dsub_rn rngcount_marks::pinned__dsub_rn
#define __dmul_rn rngcount_marks::pinned__dmul_rn
#endif
