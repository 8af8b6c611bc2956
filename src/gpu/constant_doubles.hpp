// The literal doubles of generated code, moved into constant memory.
#pragma once

#include <string>

namespace rngcount::gpu {

// An instruction holds only the high half of a double. Any other literal costs two moves wherever
// it is used, which in a math function is more than its arithmetic. So those are read from an
// array, as far as constant memory has room.
std::string with_doubles_in_constant_memory(std::string_view source);

}  // namespace rngcount::gpu
