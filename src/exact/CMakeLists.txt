rngcount_module(exact SOURCES census.cpp ideal_normal.cpp outcomes.cpp points.cpp
                USES rngcount_job rngcount_stats)
