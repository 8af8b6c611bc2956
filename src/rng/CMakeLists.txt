rngcount_module(rng SOURCES layout.cpp philox_inverse.cpp USES rngcount_support)
