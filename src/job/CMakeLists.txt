rngcount_module(job SOURCES bins.cpp conversions.cpp lower.cpp programs.cpp question.cpp tally.cpp USES rngcount_rng rngcount_expr)
