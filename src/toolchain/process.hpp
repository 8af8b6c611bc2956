// Running a compiler on files in a folder of its own.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rngcount {

// A new folder that only this user can read. It is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(const std::string& name) const { return folder_ / name; }

  // Gives the file's path.
  std::string write(const std::string& name, const std::string& text) const;

  struct Outcome {
    bool succeeded = false;
    std::string messages;  // all that the program printed
  };

  // Runs the program of the first argument, with no shell.
  Outcome run(std::vector<std::string> arguments) const;

 private:
  std::filesystem::path folder_;
};

// Nothing if the file cannot be read.
std::optional<std::string> contents_of(const std::string& path);

}  // namespace rngcount
