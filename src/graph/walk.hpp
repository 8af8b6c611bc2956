// Compiled code that is run with its own loops and branches, a sample after another, because where
// a sample starts in its stream depends on those before it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/portable.hpp"

namespace rngcount {

// What such code leaves behind after a sample. The first five are a cuRAND state, with the normals
// that it caches. An Op::result reads one of the others.
enum class Slot : u32 {
  position,
  float_flag,
  double_flag,
  cached_float,
  cached_double,
  where,
  key,
  value,        // its bits
  fault,        // 0, or one more than a position in the list of faults
  fault_index,  // an i64
  end
};

// The payload of an Op::result is its Slot, with this added if the code approximates in hardware.
constexpr u64 approximate_result = 0x100;
constexpr Slot slot_of(u64 payload) { return Slot{low_half(payload % approximate_result)}; }

// The most passes through loops that one sample may make.
constexpr u32 max_steps = 1 << 24;

struct Walk {
  struct FaultKind {
    std::string what;
    bool has_index = false;
  };

  // The user's code in a plain kernel, for nvcc to compile against the real cuRAND.
  struct Reference {
    std::string source;
    std::vector<std::string> arguments;  // of nvcc
    std::vector<u64> parameters;         // the bits of the values of --param
    std::vector<std::string> tables;     // their bytes
    std::vector<std::string> symbols;    // for each table, the variable that it fills, or ""
    u32 grid_blocks = 0;                 // 0 unless the code reads threadIdx or its kin
  };

  std::string source;                  // defines `struct Code`, as job/walking.hpp describes it
  std::string memory;                  // the bytes of the arrays that it reads
  u64 cost = 1;                        // roughly, the operations of a sample
  std::optional<u64> first_sample_of;  // every sample sees this `t`, and an `i` of 0
  std::optional<Reference> reference;

  // If `step_turns` is not 0, every so many turns take `step_words` and leave no normal cached.
  u64 step_turns = 0, step_words = 0;
};

}  // namespace rngcount
