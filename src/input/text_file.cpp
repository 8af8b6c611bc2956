#include "input/text_file.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "input/arrays.hpp"
#include "support/ascii.hpp"
#include "support/printable.hpp"

namespace rngcount {
namespace {

constexpr std::size_t max_bytes = std::size_t{1} << 30;

// At a byte that the encoding lacks, the text ends in a NUL, which `check_text` then refuses.
std::string from_windows_1252(std::string bytes) {
  std::string text(3 * bytes.size(), '\0');
  char *in = bytes.data(), *out = text.data();
  std::size_t in_left = bytes.size(), out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Failure("iconv lacks Windows-1252");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left + (in_left > 0 ? 1 : 0));
  return text;
}

// Returns whether the text is UTF-8, and throws if it holds a control character.
bool check_text(const TextFile& file) {
  const std::string_view text = file.text;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] >= ' ' && text[i] <= '~') || text[i] == '\n' || text[i] == '\t') continue;
    const std::size_t length = utf8_length(text.substr(i));
    if (length == 0) return false;
    if (is_control(text.substr(i, length))) {
      const auto line = static_cast<u64>(std::ranges::count(text.substr(0, i), '\n')) + 1;
      // A workbook, an archive or UTF-16 has a NUL sooner or later.
      if (text.find('\0', i) != text.npos)
        file.refuse(line, "this is not UTF-8 text; save it as CSV in UTF-8");
      file.refuse(line, "the byte 0x{:02x} is a control character; remove it",
                  static_cast<u8>(text[i]));
    }
    i += length - 1;
  }
  return true;
}

std::string read_bytes(std::FILE* stream, const TextFile& file) {
  std::string bytes;
  u64 lines = 0;
  char buffer[1 << 16];
  while (const std::size_t size = std::fread(buffer, 1, sizeof buffer, stream)) {
    const std::string_view chunk(buffer, size);
    bytes += chunk;
    if (bytes.size() > max_bytes) file.refuse(whole_file, "more than 1 GiB; keep fewer columns");
    if (bytes.starts_with(npy_magic)) continue;
    if (chunk.find('\0') != chunk.npos) return bytes;  // enough to show that it is not text
    lines += static_cast<u64>(std::ranges::count(chunk, '\n'));
    file.check_count((lines + 1) / 2);  // half may be comments and empty rows
  }
  if (std::ferror(stream) == 0) return bytes;
  if (errno == EISDIR) file.refuse(whole_file, "a folder, where a file is needed");
  throw Failure("cannot read {}: {}", file.name, std::strerror(errno));
}

}  // namespace

std::string TextFile::place(u64 line) const {
  return line == whole_file ? name : fmt::format("{}, line {}", name, line);
}

void TextFile::note(u64 line, const std::string& notice) const {
  if (noted.insert(notice).second) notify(fmt::format("{}: {}", place(line), notice));
}

void TextFile::check_count(u64 entries) const {
  if (entries > max_entries) refuse(whole_file, "more than 2^24 entries, which is the limit");
}

TextFile text_file(std::string name, std::string bytes) {
  TextFile file{std::move(name), std::move(bytes)};
  if (file.text.starts_with(npy_magic)) return unpack_npy(file);
  file.text = with_plain_lines(std::move(file.text));
  if (!file.text.ends_with('\n')) file.text += '\n';
  if (!check_text(file)) {
    file.text = from_windows_1252(std::move(file.text));
    check_text(file);
  }
  unwrap_literal(file);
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
  return fmt::format("'{}'", printable(abridged(cell), " "));
}

}  // namespace rngcount
