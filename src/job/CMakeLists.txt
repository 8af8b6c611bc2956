rngcount_module(job SOURCES bins.cpp question.cpp tally.cpp USES rngcount_rng rngcount_expr)
