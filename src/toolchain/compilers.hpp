// nvcc and the host's C++ compiler, as programs that are run when a question needs them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rngcount {

// The first of $CUDACXX, nvcc on the PATH, that of $CUDA_HOME, that of NVIDIA's wheels, the one
// that built this program, and that of /usr/local/cuda.
std::optional<std::string> find_nvcc();

// How to get one, for the end of a message.
constexpr const char* nvcc_remedy =
    "it needs no GPU. If pip installed this program, run `pip install 'rngcount[cuda]'`. Or "
    "install "
    "the CUDA Toolkit, as with `conda install -c conda-forge cuda-nvcc libcurand-dev`, and put "
    "nvcc "
    "on the PATH or name it in CUDACXX";

struct Compilation {
  std::optional<std::string> output;  // nothing if it failed
  std::string messages;
  std::string source_path;  // as the messages and the output name it
};

// The arguments say what to make, as -ptx does.
Compilation run_nvcc(const std::string& source, const std::vector<std::string>& arguments);

// The widest vectors suit code that does little else. On Intel they slow the scalar code near them.
enum class Vectors { usual, widest };

// Compiles C++ for this processor, loads it for the rest of the process, and gives the address of
// its `entry`. A source that was compiled before is not compiled again.
void* compile_for_host(const std::string& source, Vectors vectors = Vectors::usual);

}  // namespace rngcount
