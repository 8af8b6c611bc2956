#include "toolchain/compilers.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <sstream>

#include "support/error.hpp"
#include "toolchain/headers.hpp"
#include "toolchain/process.hpp"
#include "toolchain/wheels.hpp"

namespace rngcount {
namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value != nullptr ? value : "";
}

// A name without a slash is looked for on the PATH.
std::optional<std::string> first_program(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::istringstream folders(name.find('/') == std::string::npos ? variable("PATH") : ":");
    for (std::string folder; !name.empty() && std::getline(folders, folder, ':');) {
      std::filesystem::path path = std::filesystem::path(folder) / name;
      if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
    }
  }
  return std::nullopt;
}

// nvcc hands its arguments to a shell, and splits lists at commas. So a folder whose name has a
// meaning there gets a link with a plain name.
std::string harmless(const std::string& argument, const ScratchFolder& folder, std::size_t number) {
  if (!argument.starts_with("-I") || argument.find_first_of("$`\\\",") == std::string::npos)
    return argument;
  const std::string link = folder.path(fmt::format("include-{}", number));
  std::filesystem::create_directory_symlink(std::filesystem::absolute(argument.substr(2)), link);
  return "-I" + link;
}

}  // namespace

std::optional<std::string> find_nvcc() {
  if (const std::string named = variable("CUDACXX"); !named.empty()) return first_program({named});
  const auto wheels = wheel_toolkit_with("include/curand_kernel.h");
  return first_program({"nvcc", variable("CUDA_HOME") + "/bin/nvcc",
                        wheels ? *wheels / "bin/nvcc" : "", RNGCOUNT_BUILT_WITH_NVCC,
                        "/usr/local/cuda/bin/nvcc"});
}

Compilation run_nvcc(const std::string& source, const std::vector<std::string>& arguments) {
  const std::optional<std::string> nvcc = find_nvcc();
  if (!nvcc) throw Failure("nvcc was not found; {}", nvcc_remedy);
  const ScratchFolder folder;
  const std::string input = folder.write("question.cu", with_headers(source)),
                    output = folder.path("output");
  std::vector<std::string> command{*nvcc, input, "-o", output};
  for (const std::string& argument : arguments)
    command.push_back(harmless(argument, folder, command.size()));
  const auto [succeeded, messages] = folder.run(command);
  if (!succeeded && messages.find("Failed to preprocess host compiler") != messages.npos)
    throw Failure("nvcc needs the host's C++ compiler; install g++. It said:\n{}", messages);
  return {succeeded ? contents_of(output) : std::nullopt, messages, input};
}

void* compile_for_host(const std::string& source, [[maybe_unused]] Vectors vectors) {
  static std::mutex mutex;
  static std::map<std::string, void*> entries;
  const std::lock_guard lock(mutex);
  if (const auto known = entries.find(source); known != entries.end()) return known->second;

  const std::optional<std::string> compiler =
      first_program({variable("CXX"), RNGCOUNT_BUILT_WITH_CXX, "c++", "g++", "clang++"});
  if (!compiler)
    throw Failure("walking streams on a CPU needs a C++ compiler; install g++, or name one in CXX");
  const ScratchFolder folder;
  const std::string library = folder.path("walk.so");
  std::vector<std::string> command(
      {*compiler, "-std=c++20", "-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno",
       "-w", "-shared", "-fPIC", folder.write("walk.cpp", with_headers(source)), "-o", library});
#ifdef __x86_64__
  if (vectors == Vectors::widest) command.emplace_back("-mprefer-vector-width=512");
#endif
  const auto [succeeded, messages] = folder.run(command);
  if (!succeeded)
    throw Failure("{} could not compile the walk; name a C++20 compiler in CXX. It said:\n{}",
                  *compiler, messages);
  void* const loaded = dlopen(library.c_str(), RTLD_NOW);
  void* const entry = loaded != nullptr ? dlsym(loaded, "entry") : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message
  if (entry == nullptr)
    throw Failure(
        "cannot load the compiled walk: {}; set TMPDIR to a folder that may hold programs",
        dlerror());
  return entries[source] = entry;
}

}  // namespace rngcount
