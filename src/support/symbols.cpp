#include "support/symbols.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <charconv>
#include <sstream>

#include "support/names.hpp"

namespace rngcount {

std::string demangled(std::string_view name) {
  // Under -rdc, nvcc puts `__nv_static_N_`, N characters and a `_` before a static name.
  if (constexpr std::string_view mark = "__nv_static_"; name.starts_with(mark)) {
    std::size_t length = 0;
    const auto digits =
        std::from_chars(name.data() + mark.size(), name.data() + name.size(), length);
    const auto used = static_cast<std::size_t>(digits.ptr - name.data()) + 2;
    if (length < name.size() && used + length < name.size()) name.remove_prefix(used + length);
  }
  // The demangler would also take a short name such as `f` for a type.
  return name.starts_with("_Z") ? boost::core::demangle(std::string(name).c_str())
                                : std::string(name);
}

std::string name_in_source(std::string_view symbol) {
  std::string name;
  std::istringstream parts(demangled(symbol));
  for (std::string part; std::getline(parts, part, ':');) {
    const auto begins = [&](std::string_view start) { return part.starts_with(start); };
    if (!part.empty() && std::ranges::none_of(names("(", "_INTERNAL_", "_GLOBAL__N"), begins))
      name += "::" + part;
  }
  return name;
}

}  // namespace rngcount
