rngcount_test(stats SOURCES stats_test.cpp USES rngcount_stats)
