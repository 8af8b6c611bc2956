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

// Whether a valid character is a C0 or C1 control, or DEL.
inline bool is_control(std::string_view character) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(character[i]); };
  return byte(0) < 0x20 || byte(0) == 0x7F || (byte(0) == 0xC2 && byte(1) < 0xA0);
}

}  // namespace rngcount
