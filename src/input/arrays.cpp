#include "input/arrays.hpp"

#include <bit>
#include <cmath>
#include <regex>

#include "graph/ptx_arithmetic.hpp"
#include "input/numerals.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

// The most bytes that may stand before or after the elements.
constexpr std::size_t longest_wrapping = 1000;

u64 unsigned_from(std::string_view bytes, bool big_endian) {
  u64 bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bits = bits << 8 | static_cast<u8>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return bits;
}

std::string element_text(u64 bits, char kind, std::size_t size) {
  const std::size_t unused = 64 - 8 * size;
  if (kind == 'i') return fmt::to_string(static_cast<i64>(bits << unused) >> unused);
  if (kind != 'f') return fmt::to_string(bits);
  const double value = size == 2   ? ops::half_from_bits(low_half(bits))
                       : size == 4 ? std::bit_cast<float>(static_cast<u32>(bits))
                                   : std::bit_cast<double>(bits);
  // The shortest spelling reads back as the same double, but not always as the same integer, or as
  // the same float when the value lies halfway between two floats. Those get every digit.
  const bool tie = (std::bit_cast<u64>(value) & 0x1FFFFFFF) == 0x10000000;
  return tie || std::abs(value) > 0x1p53 ? fmt::format("{:.200g}", value) : fmt::to_string(value);
}

}  // namespace

TextFile unpack_npy(const TextFile& file) {
  // The header is a Python dictionary on one line, after as many as 12 bytes of preamble.
  const std::size_t data_start = file.text.find('\n', 12) + 1;
  const std::string header = file.text.substr(0, std::min(data_start, longest_wrapping));
  const std::string_view data = std::string_view(file.text).substr(data_start);
  std::smatch type, shape;
  if (!std::regex_search(header, type, std::regex("'descr': *'([<>|])(f[248]|[iu][1248]|b1)'"))) {
    file.refuse(whole_file, "the array does not hold plain real numbers; save array.astype(float)");
  }
  if (!std::regex_search(header, shape, std::regex(R"('shape': *\((\d+),\))"))) {
    file.refuse(whole_file, "the array is not one-dimensional; save a column, or array.ravel()");
  }
  const std::string code = type[2];
  const auto size = static_cast<std::size_t>(code[1] - '0');
  if (data.size() % size != 0 || shape[1] != std::to_string(data.size() / size)) {
    file.refuse(whole_file, "the file is not as long as its header says; save the array again");
  }
  file.check_count(data.size() / size);

  TextFile array{file.name + " (one element a line)", "", true};
  for (std::size_t i = 0; i < data.size(); i += size) {
    array.text += element_text(unsigned_from(data.substr(i, size), type[1] == ">"), code[0], size);
    array.text += '\n';
  }
  return array;
}

void unwrap_literal(TextFile& file) {
  // Comments, an assignment and a call may stand before the brackets, and the call's end after.
  const std::regex opening(R"(^\s*((#|//|```).*\n\s*)*(\w[\w :<>,*\[\]]*=\s*)?([\w.]+\()?[\[{])");
  const std::regex closing(R"([\]}]((,[^\]}]*)?\))?;?\s*((#|//|```).*\s*)?$)");
  const std::size_t tail_start = file.text.size() - std::min(file.text.size(), longest_wrapping);
  const std::string head = file.text.substr(0, longest_wrapping),
                    tail = file.text.substr(tail_start);
  std::smatch before, after;
  if (!std::regex_search(head, before, opening) || !std::regex_search(tail, after, closing)) return;

  const auto lines = static_cast<std::size_t>(std::count(before[0].first, before[0].second, '\n'));
  file.text.resize(file.text.size() - after.str().size());
  file.text.replace(0, before.str().size(), lines, '\n');
  file.text += '\n';
  file.array = true;
}

std::string_view bare_element(std::string_view cell) {
  if (cell.starts_with("np.") && cell.ends_with(')')) {
    cell.remove_suffix(1);
    cell.remove_prefix(cell.find('(') + 1);
  }
  if (cell == "True" || cell == "False") return cell == "True" ? "1" : "0";
  const bool hex = same_but_for_case(cell.substr(cell.starts_with('-') ? 1 : 0, 2), "0x");
  const bool f_is_digit = hex && cell.find_first_of("pP") == cell.npos;
  const auto bare = cell.substr(0, cell.find_last_not_of(f_is_digit ? "uUlL" : "uUlLfF") + 1);
  return bare.size() < cell.size() && is_number(bare) ? bare : cell;
}

}  // namespace rngcount
