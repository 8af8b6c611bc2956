// A routine as C++, for NVRTC and for the host's compiler alike.
#pragma once

#include "ptx/routine.hpp"

namespace rngcount::ptx {

// It must read no Op::draw.
Walk walk_of(const Routine& routine);

}  // namespace rngcount::ptx
