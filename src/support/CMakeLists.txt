rngcount_module(support SOURCES text.cpp USES fmt::fmt)
target_compile_definitions(rngcount_support PUBLIC RNGCOUNT_VERSION="${PROJECT_VERSION}")
