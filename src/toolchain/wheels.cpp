#include "toolchain/wheels.hpp"

#include <vector>

namespace rngcount {
namespace {

namespace fs = std::filesystem;

// pip puts programs in PREFIX/bin, and packages in PREFIX/lib/python3.N/site-packages. Debian has
// dist-packages for the last, Fedora has lib64, and `pip install --target` uses PREFIX itself.
std::vector<fs::path> package_folders() {
  std::error_code absent;
  const fs::path programs = fs::read_symlink("/proc/self/exe", absent).parent_path();
  if (programs.filename() != "bin") return {};
  const fs::path prefix = programs.parent_path();
  std::vector<fs::path> folders{prefix};
  for (const char* const libraries : {"lib", "lib64"}) {
    for (const fs::path& python : fs::directory_iterator(prefix / libraries, absent)) {
      if (!python.filename().string().starts_with("python3")) continue;
      folders.push_back(python / "site-packages");
      folders.push_back(python / "dist-packages");
    }
  }
  return folders;
}

}  // namespace

std::optional<fs::path> wheel_toolkit_with(const fs::path& file) {
  for (const fs::path& packages : package_folders()) {
    fs::path toolkit = packages / "nvidia/cu13";
    if (std::error_code absent; fs::exists(toolkit / file, absent)) return toolkit;
  }
  return std::nullopt;
}

}  // namespace rngcount
