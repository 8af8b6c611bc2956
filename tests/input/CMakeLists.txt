rngcount_test(input SOURCES column_test.cpp USES rngcount_input)
