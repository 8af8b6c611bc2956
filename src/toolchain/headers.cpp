#include "toolchain/headers.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace rngcount {
namespace {

void expand(const std::string& source, std::set<const EmbeddedHeader*>& included,
            std::string& out) {
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const auto header = std::ranges::find_if(embedded_headers(), [&](const EmbeddedHeader& each) {
      return line.starts_with("#include") && line == std::string("#include \"") + each.name + '"';
    });
    if (header == embedded_headers().end()) {
      if (line != "#pragma once") out += line + '\n';
    } else if (included.insert(&*header).second) {
      expand(header->text, included, out);
    }
  }
}

}  // namespace

std::string with_headers(const std::string& source) {
  std::set<const EmbeddedHeader*> included;
  std::string out;
  expand(source, included, out);
  return out;
}

}  // namespace rngcount
