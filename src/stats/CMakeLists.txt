rngcount_module(stats SOURCES binomial.cpp chi_square.cpp normal.cpp special.cpp)
target_link_libraries(rngcount_stats PRIVATE Boost::headers)
