#include "report/stdout.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.hpp"

namespace rngcount {
namespace {

constexpr std::size_t buffer_size = 1 << 16;

[[noreturn]] void end_on_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
  _exit(128 + SIGPIPE);  // the signal is blocked
}

// Returns errno, or 0. Unlike stdio, it loses nothing when Ctrl-C interrupts a write.
int write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      end_on_closed_pipe();
    } else if (errno == EAGAIN) {
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

void check(int error) {
  if (error != 0) throw Failure("cannot write to standard output: {}", std::strerror(error));
}

// Its destructor delivers what was printed before an error ended the run.
struct Pending {
  std::string bytes;

  ~Pending() { write_all(bytes); }
};

std::string& pending() {
  static Pending buffer;
  return buffer.bytes;
}

}  // namespace

void print(std::string_view text) {
  if (pending().size() + text.size() > buffer_size) flush_output();
  if (text.size() >= buffer_size || output_is_terminal()) {
    check(write_all(text));
  } else {
    pending() += text;
  }
}

void print_bytes(std::span<const std::byte> bytes) {
  print({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void flush_output() {
  const int error = write_all(pending());
  pending().clear();
  check(error);
}

bool output_is_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

std::size_t terminal_width(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace rngcount
