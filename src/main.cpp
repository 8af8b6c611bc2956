#include "program.hpp"

int main(int argc, char** argv) {
  using namespace rngcount;
  return run_program(argc, argv,
                     [](const RunOptions& options) { return std::make_unique<Machine>(options); });
}
