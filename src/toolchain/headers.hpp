// The headers that generated code includes, as they were at build time.
#pragma once

#include <span>
#include <string>

namespace rngcount {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

std::span<const EmbeddedHeader> embedded_headers();

// The source with those headers written into it, so that a compiler needs no path to them.
std::string with_headers(const std::string& source);

}  // namespace rngcount
