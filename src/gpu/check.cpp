#include "gpu/check.hpp"

#include "support/error.hpp"

namespace rngcount::gpu {

void fail(const char* doing, const char* reason) {
  throw Failure("the GPU failed while {}: {}; try again, another --device or --backend cpu", doing,
                reason);
}

}  // namespace rngcount::gpu
