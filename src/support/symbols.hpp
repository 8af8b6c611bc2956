// The names that nvcc gives to functions and variables.
#pragma once

#include <string>
#include <string_view>

namespace rngcount {

// A C++ name as its source has it, or else the name as it is.
std::string demangled(std::string_view name);

// "::noise::weights", without the namespaces that the source does not name. Those hold a hash that
// differs from one compilation to the next.
std::string name_in_source(std::string_view symbol);

}  // namespace rngcount
