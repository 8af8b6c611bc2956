// cuRAND's device API, which also runs on the host when a host compiler includes it this way.
#pragma once

#include <cuda_runtime.h>
#ifndef __CUDACC__
#define QUALIFIERS static inline __host__ __device__
#endif
#include <curand.h>
#include <curand_kernel.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "jobs.hpp"
#include "peer.hpp"

#ifdef __CUDACC__
#define RNGCOUNT_PEER __device__ __forceinline__
#else
#define RNGCOUNT_PEER RNGCOUNT_SHARED
#endif

namespace rngcount::peers {

using Philox = curandStatePhilox4_32_10_t;
using Xorwow = curandStateXORWOW_t;
using Mrg32k3a = curandStateMRG32k3a_t;

template <class State>
RNGCOUNT_PEER State start_stream(const Run& run, u64 stream) {
  State state{};
  if (run.seed_plus_id) {
    curand_init(run.seed + stream, 0, run.offset, &state);
  } else {
    curand_init(run.seed, stream, run.offset, &state);
  }
  return state;
}

template <DrawKind Kind>
using Value =
    std::conditional_t<Kind == DrawKind::word, u32,
                       std::conditional_t<Kind == DrawKind::uniform_double, double, float>>;

template <DrawKind Kind, class State>
RNGCOUNT_PEER Value<Kind> draw_one(State& state) {
  if constexpr (Kind == DrawKind::word)
    return curand(&state);
  else if constexpr (Kind == DrawKind::uniform)
    return curand_uniform(&state);
  else if constexpr (Kind == DrawKind::uniform_double)
    return curand_uniform_double(&state);
  else
    return curand_normal(&state);
}

// One thread of the plain program: a grid-stride loop, one call per draw.
template <class Event, class State>
RNGCOUNT_PEER u64 count_plainly(const Run& run, u64 stream) {
  auto state = start_stream<State>(run, stream);
  u64 hits = 0;
  for (u64 i = stream; i < run.n; i += run.streams()) {
    Value<Event::kind> values[Event::draws];
    for (auto& value : values) value = draw_one<Event::kind>(state);
    hits += Event::holds(values);
  }
  return hits;
}

inline void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) {
    throw std::runtime_error("cuRAND failed with status " + std::to_string(status));
  }
}

using Generator = std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)>;

// `create` is curandCreateGenerator or curandCreateGeneratorHost.
inline Generator make_generator(decltype(&curandCreateGenerator) create, curandRngType_t type,
                                const Run& run) {
  require_default_streams(run);
  curandGenerator_t handle = nullptr;
  check(create(&handle, type));
  Generator generator(handle, curandDestroyGenerator);
  check(curandSetPseudoRandomGeneratorSeed(handle, run.seed));
  return generator;
}

// Calls add(name, state, type) for each generator.
template <class Add>
void for_each_generator(Add add) {
  add(std::string("philox"), Philox{}, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  add(std::string("xorwow"), Xorwow{}, CURAND_RNG_PSEUDO_XORWOW);
  add(std::string("mrg32k3a"), Mrg32k3a{}, CURAND_RNG_PSEUDO_MRG32K3A);
}

}  // namespace rngcount::peers
