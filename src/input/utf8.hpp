// Telling UTF-8 from other bytes.
#pragma once

#include <boost/locale/utf.hpp>
#include <cstddef>
#include <string_view>

namespace rngcount {

// The bytes in the first character of `text`, or 0 if it is not valid UTF-8.
inline std::size_t utf8_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  const bool valid = code != utf::illegal && code != utf::incomplete;
  return valid ? static_cast<std::size_t>(end - text.begin()) : 0;
}

}  // namespace rngcount
