rngcount_test(exact SOURCES census_test.cpp USES rngcount_commands)
