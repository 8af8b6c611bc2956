#include "toolchain/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "support/error.hpp"

namespace rngcount {

ScratchFolder::ScratchFolder() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "rngcount-XXXXXX";
  if (error || mkdtemp(pattern.data()) == nullptr) {
    throw Failure(
        "cannot make a folder to compile in: {}; set TMPDIR to one that can be written to",
        std::strerror(error ? error.value() : errno));
  }
  folder_ = std::filesystem::absolute(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& text) const {
  if (!(std::ofstream(path(name)) << text << std::flush))
    throw Failure("cannot write {}: {}; set TMPDIR to a folder with room", path(name),
                  std::strerror(errno));
  return path(name);
}

ScratchFolder::Outcome ScratchFolder::run(std::vector<std::string> arguments) const {
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  const std::string log = path("messages");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Failure("cannot start {}: {}", arguments[0], std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw Failure("cannot wait for {}: {}", arguments[0], std::strerror(errno));
  }
  return {status == 0, contents_of(log).value_or("")};
}

std::optional<std::string> contents_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  std::error_code ignored;
  if (!file || std::filesystem::is_directory(path, ignored)) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

}  // namespace rngcount
