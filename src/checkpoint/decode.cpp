// Each entry, and each item of its long lists, is taken from the parser as soon as it ends. So the
// tree of JSON values stays small, whatever the file holds.
#include <bit>
#include <nlohmann/json.hpp>

#include "checkpoint/fields.hpp"
#include "checkpoint/format.hpp"
#include "support/ascii.hpp"

namespace rngcount {
namespace {

using Json = nlohmann::json;

constexpr int entry_depth = 2, item_depth = 4, max_depth = 6;
constexpr u64 max_tree_values = u64{1} << 20;

// An object counts as this many values. At the end of each object the parser searches its parent,
// so many objects would take quadratic time.
constexpr u64 object_weight = 1024;

const std::string& string_of(const Json& json) {
  require_sound(json.is_string(), "{} stands where a string belongs", json.type_name());
  return json.get_ref<const std::string&>();
}

const Json::array_t& list_of(const Json& json, std::optional<std::size_t> size = {}) {
  require_sound(json.is_array() && json.size() == size.value_or(json.size()),
                "a list has the wrong form");
  return json.get_ref<const Json::array_t&>();
}

const Json& field(const Json& object, const char* key) {
  const auto found = object.find(key);
  require_sound(found != object.end(), "it lacks \"{}\"", key);
  return *found;
}

template <class Number>
Number number_in(std::string_view text, auto... base) {
  const std::optional<Number> number = parsed<Number>(text, base...);
  require_sound(number.has_value(), "a number is malformed");
  return *number;
}

double real(const Json& json) {
  const std::string_view text = string_of(json);
  if (!text.starts_with("nan(") || !text.ends_with(')')) return number_in<double>(text);
  return std::bit_cast<double>(number_in<u64>(text.substr(4, text.size() - 5), 16));
}

std::string text(const Json& json) {
  if (!json.is_object()) return string_of(json);
  const std::string_view hex = string_of(field(json, "hex"));
  require_sound(hex.size() % 2 == 0, "a text has half a byte");
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(number_in<u8>(hex.substr(at, 2), 16));
  }
  return bytes;
}

// The key serves only for messages.
template <class T>
void read(const Json& json, const char* key, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    require_sound(json.is_boolean(), "its \"{}\" is not true or false", key);
    value = json.get<bool>();
  } else if constexpr (std::is_enum_v<T>) {
    const std::optional<T> known = named<T>(string_of(json));
    require_sound(known.has_value(), "its \"{}\" is unknown", key);
    value = *known;
  } else if constexpr (std::is_integral_v<T>) {
    value = number_in<T>(string_of(json));
  } else if constexpr (std::is_same_v<T, double>) {
    value = real(json);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = text(json);
  } else if constexpr (std::is_same_v<T, Meaning>) {
    read(json, key, value.digest.emplace());
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) read(json, key, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const Json& item : list_of(json)) read(item, key, value.emplace_back());
  } else {
    const auto members = stored_members(value);
    auto item = list_of(json, std::tuple_size_v<decltype(members)>).begin();
    std::apply([&](auto&... member) { (read(*item++, key, member), ...); }, members);
  }
}

class Decoder {
 public:
  explicit Decoder(u64 version) : version_(version) {}

  Saved decode(std::string_view bytes) && {
    const auto on_event = [this](int depth, Json::parse_event_t event, Json& json) {
      return keeps(depth, event, json);
    };
    const Json root = Json::parse(bytes, on_event, /*allow_exceptions=*/false);
    require_sound(root.is_object(), "it is not valid JSON");
    list_of(field(root, "entries"), 0);
    read(field(root, "shard"), "shard", saved_.shard);
    read(field(root, "command"), "command", saved_.command);
    return std::move(saved_);
  }

 private:
  // Whether the parser should keep this value in its tree.
  bool keeps(int depth, Json::parse_event_t event, const Json& json) {
    using Event = Json::parse_event_t;
    require_sound(depth <= max_depth, "it is nested too deeply");
    values_ += event == Event::object_start ? object_weight : 1;
    require_sound(values_ <= max_tree_values, "it holds too many values");
    if (event == Event::key && depth == entry_depth - 1) section_ = string_of(json);
    if (event == Event::key && depth == item_depth - 1) list_ = string_of(json);
    if (event == Event::array_start && depth == item_depth) values_before_item_ = values_ - 1;
    if (event == Event::object_start && depth == entry_depth)
      values_before_entry_ = values_ - object_weight;

    if (event == Event::array_end && depth == item_depth && section_ == "entries" &&
        take_item(json)) {
      values_ = values_before_item_;
      return false;
    }
    if (event == Event::object_end && depth == entry_depth && section_ == "entries") {
      take_entry(json);
      values_ = values_before_entry_;
      return false;
    }
    return true;
  }

  bool take_item(const Json& json) {
    if (list_ == "todo") {
      read(json, "todo", entry_.state.todo.emplace_back());
    } else if (list_ == "groups") {
      read(json, "groups", entry_.state.tally.groups.emplace_back());
    } else if (list_ == "key_words") {
      read(json, "key_words", entry_.theory.keys.emplace_back());
    } else {
      return false;
    }
    return true;
  }

  void take_entry(const Json& json) {
    require_sound(json.contains("meaning") == (version_ >= 2), "its fields are another version's");
    if (json.contains("compiler")) entry_.ran.compiler = "?";  // until it is read
    if (json.contains("init")) entry_.spec.sampling.init.emplace();
    for_each_field(entry_, version_, [&]<class T>(const char* key, T& member) {
      if (!is_optional_field<T> || json.contains(key)) read(field(json, key), key, member);
    });
    saved_.entries.push_back(std::exchange(entry_, {}));
  }

  u64 version_;
  Saved saved_;
  Entry entry_;
  std::string section_, list_;  // the key that the parser is inside, in the root and in an entry
  u64 values_ = 0, values_before_entry_ = 0, values_before_item_ = 0;
};

}  // namespace

Saved decode_checkpoint(std::string_view bytes) {
  Saved saved = Decoder(check_seal(bytes)).decode(bytes);
  validate(saved);
  return saved;
}

}  // namespace rngcount
