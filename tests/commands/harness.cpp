#include "commands/harness.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "gpu/backend.hpp"
#include "program.hpp"

namespace rngcount::test {
namespace {

// Sends a descriptor to a temporary file while it lives.
class Capture {
 public:
  explicit Capture(int descriptor)
      : descriptor_(descriptor), saved_(dup(descriptor)), file_(std::tmpfile()) {
    if (file_ == nullptr) throw std::runtime_error("cannot make a temporary file");
    std::fflush(nullptr);
    dup2(fileno(file_), descriptor_);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    dup2(saved_, descriptor_);
    close(saved_);
    std::fclose(file_);
  }

  std::string text() const {
    std::fflush(nullptr);
    std::string bytes(static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
    std::rewind(file_);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file_));
    return bytes;
  }

 private:
  int descriptor_;
  int saved_;
  std::FILE* file_;
};

std::vector<std::string> split(std::string_view line, char separator, char quote) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == quote) {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

Record record_of(const nlohmann::json& object) {
  Record record;
  for (const auto& [name, value] : object.items()) {
    record.fields[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return record;
}

std::filesystem::path data_directory() {
  if (const char* root = std::getenv("RNGCOUNT_SOURCE_DIR")) {
    return std::filesystem::path(root) / "tests/data";
  }
  return std::filesystem::exists("tests/data/counts.csv") ? "tests/data"
                                                          : RNGCOUNT_SOURCE_DIR "/tests/data";
}

}  // namespace

const std::string& Record::operator[](const std::string& name) const {
  if (!has(name)) throw std::runtime_error("no field " + name);
  return fields.at(name);
}

u64 Record::whole(const std::string& name) const {
  const std::string& text = (*this)[name];
  if (text.find_first_not_of("0123456789") != std::string::npos) {
    throw std::runtime_error(name + " is " + text);
  }
  return std::stoull(text);
}

double Record::real(const std::string& name) const {
  const std::string& text = (*this)[name];
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') throw std::runtime_error(name + " is " + text);
  return value;
}

const Record& Outcome::row() const {
  if (rows.size() != 1) throw std::runtime_error(fmt::format("{} rows; {}", rows.size(), err));
  return rows.front();
}

std::vector<std::string> Outcome::column(const std::string& name) const {
  std::vector<std::string> values;
  for (const Record& record : rows) values.push_back(record[name]);
  return values;
}

Outcome run(std::string_view line) {
  const std::vector<std::string> words = split(line, ' ', '\'');
  std::vector<const char*> arguments{"rngcount"};
  for (const std::string& word : words) {
    if (!word.empty()) arguments.push_back(word.c_str());
  }
  const Capture out(STDOUT_FILENO);
  const Capture err(STDERR_FILENO);
  const int status =
      run_program(static_cast<int>(arguments.size()), arguments.data(),
                  [](const RunOptions& options) { return std::make_unique<Machine>(options); });
  return {.status = status, .out = out.text(), .err = err.text()};
}

Texts words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

float float_of(const std::string& hex) {
  return std::bit_cast<float>(static_cast<u32>(std::stoul(hex, nullptr, 16)));
}

Outcome run_json(std::string_view line) {
  Outcome outcome = run(std::string(line) + " --format json");
  if (outcome.out.empty()) return outcome;
  const nlohmann::json document = nlohmann::json::parse(outcome.out);
  for (const nlohmann::json& row : document.at("results")) outcome.rows.push_back(record_of(row));
  outcome.summary = record_of(document.at("summary"));
  for (const nlohmann::json& row : document.at("summary").value("generators", nlohmann::json()))
    outcome.generators.push_back(record_of(row));
  return outcome;
}

const std::vector<std::string>& backends() {
  static const std::vector<std::string> usable = []() -> std::vector<std::string> {
    if (!gpu::survey().devices.empty()) return {"cpu", "gpu"};
    fmt::print("SKIPPED: the GPU half of these tests ({})\n", gpu::survey().problem);
    return {"cpu"};
  }();
  return usable;
}

std::string data_path(std::string_view name) { return data_directory() / name; }

std::vector<Record> known_answers(std::string_view name) {
  const std::filesystem::path path = data_path(fmt::format("{}.csv", name));
  std::ifstream file(path);
  std::vector<std::string> header;
  std::vector<Record> records;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> cells = split(line, ',', '"');
    if (header.empty()) {
      header = cells;
      continue;
    }
    Record& record = records.emplace_back();
    for (std::size_t k = 0; k < header.size(); ++k) record.fields[header[k]] = cells.at(k);
  }
  if (records.empty()) {
    throw std::runtime_error("cannot read " + path.string() + "; set RNGCOUNT_SOURCE_DIR");
  }
  return records;
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "rngcount-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

}  // namespace rngcount::test
