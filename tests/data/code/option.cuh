// The mean price along a path of geometric Brownian motion.
#include <curand_kernel.h>

template <class Real, class State>
__device__ Real mean_price(State* state, int steps, Real spot, Real rate, Real sigma) {
  const Real dt = Real(1) / steps, drift = (rate - sigma * sigma / 2) * dt,
             spread = sigma * sqrt(dt);
  Real sum = 0;
  for (int k = 0; k < steps; ++k) {
    spot *= exp(drift + spread * Real(curand_normal_double(state)));
    sum += spot;
  }
  return sum / steps;
}
