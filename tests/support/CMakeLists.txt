rngcount_test(support SOURCES support_test.cpp USES rngcount_support)
