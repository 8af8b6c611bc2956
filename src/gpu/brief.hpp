// A job so brief that compiling its fastest kernel would take longer than that saves. Its kernel is
// not unrolled, and reads most constants from memory, so that the rows of a sweep can share it.
#pragma once

#include "gpu/backend.hpp"

namespace rngcount::gpu {

// The job's question is an Evaluation.
bool is_brief(const Job& job, const Device& device);

// The constants that such a kernel reads, in order. A compiler may treat a math function specially
// if it knows an operand, so a constant that leads to one is not among them. The others meet only
// exact operations that cannot fuse, whose results are the same either way.
std::vector<NodeId> passed_constants(const Graph& graph);

}  // namespace rngcount::gpu
