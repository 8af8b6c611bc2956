// Values as the bytes of a message. All ranks run one build, so plain values travel as they lie in
// memory, and a tally of many groups costs rank 0 no more than a copy.
#pragma once

#include <span>
#include <tuple>

#include "job/backend.hpp"
#include "run/options.hpp"

namespace rngcount::mpi {

using Bytes = std::vector<std::byte>;

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class T, class... Kinds>
concept OneOf = (std::is_same_v<std::remove_const_t<T>, Kinds> || ...);

// The members of a structure. If it gains one, the build stops here, so none can be left unsent.
auto members(OneOf<Scan, Table, InitFormula> auto& value) {
  auto& [a, b, c] = value;
  return std::tie(a, b, c);
}
auto members(OneOf<Step, Formula, Evaluation> auto& value) {
  auto& [a, b, c, d] = value;
  return std::tie(a, b, c, d);
}
auto members(OneOf<RunOptions> auto& value) {
  auto& [a, b, c, d, e] = value;
  return std::tie(a, b, c, d, e);
}
auto members(OneOf<Outputs, Walk::Reference> auto& value) {
  auto& [a, b, c, d, e, f] = value;
  return std::tie(a, b, c, d, e, f);
}
auto members(OneOf<Tally, Walk> auto& value) {
  auto& [a, b, c, d, e, f, g] = value;
  return std::tie(a, b, c, d, e, f, g);
}
auto members(OneOf<Job> auto& value) {
  auto& [a, b, c, d, e, f, g, h] = value;
  return std::tie(a, b, c, d, e, f, g, h);
}

template <class T>
concept Structure = requires(T& value) {
  members(value);
};

template <class T>
concept Sequence = OneOf<T, std::string, std::vector<typename T::value_type>>;

class Writer {
 public:
  // Throws a Failure if there are more bytes than MPI can count.
  template <class... Values>
  static Bytes pack(const Values&... values) {
    Writer writer;
    (writer.put(values), ...);
    return std::move(writer.bytes_);
  }

 private:
  void put(const Plain auto& value) { put_bytes(std::as_bytes(std::span(&value, 1))); }

  void put(const Structure auto& value) {
    std::apply([&](const auto&... member) { (put(member), ...); }, members(value));
  }

  template <Sequence T>
  void put(const T& items) {
    put(items.size());
    if constexpr (Plain<typename T::value_type>) {
      put_bytes(std::as_bytes(std::span(items)));
    } else {
      for (const auto& item : items) put(item);
    }
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  void put(const std::shared_ptr<const Init>& init);
  void put(const Question& question);
  void put(const Graph& graph);
  void put_bytes(std::span<const std::byte> bytes);

  Bytes bytes_;
  std::vector<const Table*> tables_;  // graphs share them, and each is sent once
};

class Reader {
 public:
  explicit Reader(Bytes bytes) : bytes_(std::move(bytes)) {}

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  void get(Plain auto& value) { get_bytes(std::as_writable_bytes(std::span(&value, 1))); }

  void get(Structure auto& value) {
    std::apply([&](auto&... member) { (get(member), ...); }, members(value));
  }

  template <Sequence T>
  void get(T& items) {
    const auto size = next<std::size_t>();
    expect(size);
    items.resize(size);
    if constexpr (Plain<typename T::value_type>) {
      get_bytes(std::as_writable_bytes(std::span(items)));
    } else {
      for (auto& item : items) get(item);
    }
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }

  void get(Job& job);
  void get(std::shared_ptr<const Init>& init);
  void get(Question& question);
  void get(Graph& graph);
  void get_bytes(std::span<std::byte> bytes);

  // Throws unless that many bytes are left.
  void expect(std::size_t size) const;

  Bytes bytes_;
  std::size_t at_ = 0;
  std::vector<std::shared_ptr<const Table>> tables_;
};

}  // namespace rngcount::mpi
