rngcount_module(ptx USES rngcount_graph Boost::headers)
