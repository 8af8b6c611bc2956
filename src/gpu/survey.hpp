// The part of the survey that needs no GPU.
#pragma once

#include "gpu/backend.hpp"

namespace rngcount::gpu {

// These devices, or a problem if the driver lists only cards that this build has no code for.
Survey survey_of(std::vector<Device> devices);

}  // namespace rngcount::gpu
