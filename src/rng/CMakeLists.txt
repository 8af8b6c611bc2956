rngcount_module(rng SOURCES layout.cpp USES rngcount_support)
