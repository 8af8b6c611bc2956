rngcount_module(graph USES rngcount_support Boost::headers)
