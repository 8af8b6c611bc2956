rngcount_test(run SOURCES crew_test.cpp region_test.cpp USES rngcount_run)
include(checkpoint.cmake)
