// A user's text file in memory.
#pragma once

#include <string>
#include <string_view>

#include "support/portable.hpp"

namespace rngcount {

constexpr u64 max_entries = u64{1} << 24;

struct TextFile {
  std::string name;  // for messages
  std::string text;  // UTF-8 with no byte-order mark; every line ends in a bare '\n'

  // Each throws a UsageError that names the file, and the line if there is one.
  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse(u64 line, std::string_view reason) const;
  [[noreturn]] void refuse_too_many() const;
};

// Refuses what is not UTF-8 text.
TextFile text_file(std::string name, std::string bytes);

// "-" is standard input. An endless source is refused as soon as it is surely too long.
TextFile load_text_file(const std::string& path);

// A cell in quotes, short and on one line.
std::string cited(std::string_view cell);

}  // namespace rngcount
