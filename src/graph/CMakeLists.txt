rngcount_module(graph USES rngcount_support Boost::headers)

# Nothing reads the floating-point flags, and GCC vectorises selects and roundings only if told so.
target_compile_options(rngcount_graph PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>")
