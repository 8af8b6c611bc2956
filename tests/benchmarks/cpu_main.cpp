#include "host.hpp"
#include "jobs.hpp"

namespace rngcount::peers {
namespace {

Outcome simpson_loop(const Run& run) {
  return timed([&] {
    const double width = integral_width / static_cast<double>(run.n);
    double sum = 0;
    for (u64 i = 0; i < run.n; ++i) sum += simpson_panel(i, width);
    return sum * width / 6;
  });
}

// The pragma lets the compiler reorder the sum, and so vectorise it.
Outcome simpson_simd(const Run& run) {
  return timed([n = run.n] {
    const double width = integral_width / static_cast<double>(n);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (u64 i = 0; i < n; ++i) sum += simpson_panel(i, width);
    return sum * width / 6;
  });
}

}  // namespace
}  // namespace rngcount::peers

int main() {
  using namespace rngcount::peers;
  Peers peers{{"simpson loop philox", simpson_loop}, {"simpson omp-simd philox", simpson_simd}};
#ifdef RNGCOUNT_PEER_RANDOM123
  add_random123(peers);
#endif
#ifdef RNGCOUNT_PEER_CURAND
  add_curand_on_host(peers);
  add_code_on_host(peers);
#endif
#ifdef RNGCOUNT_PEER_MKL
  add_mkl(peers);
#endif
  return serve([] { return "built with -march=" RNGCOUNT_PEER_ARCH; }, peers);
}
