rngcount_test(rng SOURCES rng_test.cpp USES rngcount_rng rngcount_backend_checks)
