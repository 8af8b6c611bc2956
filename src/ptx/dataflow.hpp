// What can be told of a routine's registers without running it.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "ptx/routine.hpp"

namespace rngcount::ptx {

using Registers = boost::dynamic_bitset<>;

// For each block, the registers whose values at its start may still be read. The Slots always are.
std::vector<Registers> live_registers(const Routine& routine);

// Whether each draw takes the word after that of the draw before, and the next sample goes on from
// there. It is false if a state is copied, skips, or passes through memory.
bool draws_in_order(const Routine& routine);

// Whether a sample may leave the flags of the cached normals other than as it found them.
bool may_cache_normals(const Routine& routine);

// The head of the only outer loop, if that draws and is much of the work, so that a sample should
// pause between its passes. A pause would lose local arrays, so code that reads one has none.
std::optional<u32> loop_to_pause_in(const Routine& routine);

// The registers whose bits may be read other than as a real. The others need not hold the one NaN
// that every back end computes, and may be kept in floats.
Registers registers_read_as_bits(const Routine& routine);

}  // namespace rngcount::ptx
