// Writes the JSON directly as text, because a tree of JSON values for 2^24 groups would take many
// gigabytes.
#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <bit>
#include <iterator>
#include <nlohmann/json.hpp>

#include "checkpoint/fields.hpp"
#include "checkpoint/format.hpp"
#include "support/printable.hpp"

namespace rngcount {
namespace {

bool is_utf8(std::string_view text) {
  while (const std::size_t length = utf8_length(text)) text.remove_prefix(length);
  return text.empty();
}

std::string text_json(std::string_view text) {
  if (is_utf8(text)) return nlohmann::json(text).dump();
  const std::span bytes(reinterpret_cast<const u8*>(text.data()), text.size());
  return fmt::format(R"({{"hex":"{:02x}"}})", fmt::join(bytes, ""));
}

std::string real(double number) {
  if (std::isnan(number)) return fmt::format("nan({:016x})", std::bit_cast<u64>(number));
  return fmt::format("{}", number);
}

// These two write one number of a long list, followed by the quotes and comma that lead to the
// next, and return the end of what they wrote. Zeros and infinities take a short cut, because a
// tally without --value has no other doubles.
constexpr std::size_t longest_cell = 32;
char* put_cell(char* out, std::integral auto number) {
  return std::copy_n("\",\"", 3, fmt::format_to(out, FMT_COMPILE("{}"), number));
}
char* put_cell(char* out, double number) {
  const auto spelled = [&](std::string_view text) { return std::ranges::copy(text, out).out; };
  char* const end = std::bit_cast<u64>(number) == 0 ? spelled("0")
                    : number == HUGE_VAL            ? spelled("inf")
                    : number == -HUGE_VAL           ? spelled("-inf")
                    : std::isnan(number)            ? spelled(real(number))
                                         : fmt::format_to(out, FMT_COMPILE("{}"), number);
  return std::copy_n("\",\"", 3, end);
}

class Encoder {
 public:
  explicit Encoder(const TakePiece& take) : take_(take) {}

  void body(std::string_view command, Shard shard, std::span<const Entry> entries) && {
    print(R"("command":{},"shard":)", text_json(command));
    put(shard);
    text_ += R"(,"entries":[)";
    for (const Entry& entry : entries) {
      text_ += &entry == entries.data() ? "\n" : ",\n";
      char separator = '{';
      for_each_field(entry, checkpoint_version, [&]<class T>(const char* key, const T& member) {
        if constexpr (is_optional_field<T>) {
          if (member == T{}) return;
        }
        print(R"({}"{}":)", std::exchange(separator, ','), key);
        put(member);
      });
      text_ += '}';
    }
    take_(text_ += "\n]}\n");
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
  }

  void put(bool flag) { text_ += flag ? "true" : "false"; }
  void put(double number) { print(R"("{}")", real(number)); }
  void put(const std::string& text) { text_ += text_json(text); }
  void put(const Meaning& meaning) { put(meaning.digest.value_or(0)); }
  void put(const Define& define) {
    print("[{},{}]", text_json(define.name), text_json(define.literal));
  }

  template <class T>
  void put(const std::optional<T>& value) {
    if (value) return put(*value);
    text_ += "null";
  }

  template <class T>
  void put(const std::vector<T>& items) {
    text_ += '[';
    for (const T& item : items) {
      if (&item != items.data()) text_ += ',';
      put(item);
      if (text_.size() < piece_bytes) continue;
      take_(text_);
      text_.clear();
    }
    text_ += ']';
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      print(R"("{}")", name(value));
    } else if constexpr (std::is_integral_v<T>) {
      print(R"("{}")", value);
    } else {
      std::apply([this](auto... numbers) { this->put_numbers(numbers...); }, stored_members(value));
    }
  }

  // Writes a list of numbers, each as a string.
  void put_numbers(auto... numbers) {
    char text[2 + longest_cell * sizeof...(numbers)];
    char* end = std::copy_n("[\"", 2, text);
    ((end = put_cell(end, numbers)), ...);
    end[-2] = ']';
    text_.append(text, static_cast<std::size_t>(end - 1 - text));
  }

  static constexpr std::size_t piece_bytes = 1 << 18;

  const TakePiece& take_;
  std::string text_;
};

}  // namespace

void encode_body(std::string_view command, Shard shard, std::span<const Entry> entries,
                 const TakePiece& take) {
  Encoder(take).body(command, shard, entries);
}

}  // namespace rngcount
