#include "mpi/world.hpp"

int main(int argc, char** argv) {
  return rngcount::mpi::run_rank(argc, argv, rngcount::mpi::open_share);
}
