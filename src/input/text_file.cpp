#include "input/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "input/utf8.hpp"
#include "support/ascii.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::size_t max_bytes = std::size_t{1} << 30;
constexpr u64 max_lines = 2 * max_entries;  // leaves room for comments and empty rows

void unify_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[kept++] = text[i];
    } else if (text[i + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
  if (!text.ends_with('\n')) text += '\n';
}

void check_text(const TextFile& file) {
  const std::string_view text = file.text;
  for (std::size_t i = 0; i < text.size();) {
    if ((text[i] >= ' ' && text[i] <= '~') || text[i] == '\n' || text[i] == '\t') {
      ++i;
      continue;
    }
    const std::size_t length = utf8_length(text.substr(i));
    if (length == 0 || is_control(text.substr(i, length))) {
      const bool stray = length > 0 && text[i] != '\0';
      const auto line = static_cast<u64>(std::ranges::count(text.substr(0, i), '\n')) + 1;
      file.refuse(
          line,
          fmt::format(
              "the byte 0x{:02x} is {}", static_cast<u8>(text[i]),
              stray ? "a control character; remove it"
                    : "not UTF-8 text; save the file as CSV in UTF-8, or convert it with iconv"));
    }
    i += length;
  }
}

std::string read_bytes(std::FILE* stream, const TextFile& file) {
  std::string bytes;
  u64 lines = 0;
  char buffer[1 << 16];
  while (const std::size_t size = std::fread(buffer, 1, sizeof buffer, stream)) {
    const std::string_view chunk(buffer, size);
    bytes += chunk;
    if (chunk.find('\0') != chunk.npos) return bytes;  // enough to show that it is not text
    lines += static_cast<u64>(std::ranges::count(chunk, '\n'));
    if (lines > max_lines) file.refuse_too_many();
    if (bytes.size() > max_bytes) file.refuse("more than 1 GiB; keep only the columns to be read");
  }
  if (std::ferror(stream) == 0) return bytes;
  if (errno == EISDIR) file.refuse("a folder, where a file is needed");
  throw Failure("cannot read {}: {}", file.name, std::strerror(errno));
}

}  // namespace

void TextFile::refuse(std::string_view reason) const { throw UsageError("{}: {}", name, reason); }

void TextFile::refuse(u64 line, std::string_view reason) const {
  throw UsageError("{}, line {}: {}", name, line, reason);
}

void TextFile::refuse_too_many() const {
  refuse(fmt::format("more than {} (2^24) entries, which is the limit", grouped(max_entries)));
}

TextFile text_file(std::string name, std::string bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  TextFile file{std::move(name), std::move(bytes)};
  if (file.text.starts_with(byte_order_mark)) file.text.erase(0, byte_order_mark.size());
  unify_line_ends(file.text);
  check_text(file);
  return file;
}

TextFile load_text_file(const std::string& path) {
  const TextFile file{path == "-" ? "standard input" : path, {}};
  if (path == "-") return text_file(file.name, read_bytes(stdin, file));
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "rb"), close);
  if (!stream) throw UsageError("cannot open {}: {}", path, std::strerror(errno));
  return text_file(file.name, read_bytes(stream.get(), file));
}

std::string cited(std::string_view cell) {
  std::string text = abridged(cell);
  std::ranges::replace(text, '\n', ' ');
  return fmt::format("'{}'", text);
}

}  // namespace rngcount
