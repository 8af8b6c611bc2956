// How a file is laid out, judged from its first rows.
#pragma once

#include <optional>
#include <string>

#include "input/records.hpp"
#include "input/text_file.hpp"

namespace rngcount {

struct FileShape {
  char separator = no_separator;
  u64 first_line = 1;  // rows above it are titles and the header
  bool list = false;   // one row holds all the values
  std::size_t width = 1;
  std::size_t value_column = 0;
  std::optional<std::size_t> label_column;
};

// `text` is the part of the file that holds the table. Refuses a file that leaves a doubt.
FileShape find_shape(const TextFile& file, std::string_view text,
                     const std::optional<std::string>& column);

}  // namespace rngcount
