rngcount_test(run SOURCES bookmarks_test.cpp scheduler_test.cpp region_test.cpp USES rngcount_checkpoint)
