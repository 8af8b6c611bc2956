// Runs command lines inside the test's own process, so that CUDA starts once.
#pragma once

#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/portable.hpp"

namespace rngcount::test {

#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool sanitized = true;
#elif defined(__has_feature)
inline constexpr bool sanitized = __has_feature(address_sanitizer);
#else
inline constexpr bool sanitized = false;
#endif

using Texts = std::vector<std::string>;

// The pieces of a text between its blanks.
Texts words_of(const std::string& text);

// The float whose bits are written in hexadecimal.
float float_of(const std::string& hex);

// A flat JSON object or a line of CSV. Strings are unquoted; all else is as JSON spells it.
struct Record {
  std::map<std::string, std::string> fields;

  bool has(const std::string& name) const { return fields.contains(name); }
  // These throw if the field is missing or of another kind.
  const std::string& operator[](const std::string& name) const;
  u64 whole(const std::string& name) const;
  double real(const std::string& name) const;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
  std::vector<Record> rows;  // from `run_json`
  Record summary;
  std::vector<Record> generators;  // the table in the summary of `compare`

  // The only row; throws, with the error text, if there is not just one.
  const Record& row() const;
  Texts column(const std::string& name) const;
};

// `line` is what follows "rngcount". Spaces part its words, except inside single quotes.
Outcome run(std::string_view line);

// Adds `--format json`, and parses the output if there is any.
Outcome run_json(std::string_view line);

// What `draw --format raw` writes with these options; throws if it fails.
template <class T = u32>
std::vector<T> raw_draw(const std::string& options) {
  const Outcome outcome = run("draw --format raw " + options);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  std::vector<T> values(outcome.out.size() / sizeof(T));
  std::memcpy(values.data(), outcome.out.data(), outcome.out.size());
  return values;
}

// "cpu", and "gpu" if there is one; it says once when there is none.
const std::vector<std::string>& backends();
inline bool has_gpu() { return backends().size() > 1; }

// A file of tests/data, under $RNGCOUNT_SOURCE_DIR, the working directory, or the directory that
// the tests were built from.
std::string data_path(std::string_view name);

// The rows of tests/data/NAME.csv.
std::vector<Record> known_answers(std::string_view name);

// A new directory that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name) const { return root_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path root_;
};

}  // namespace rngcount::test
