rngcount_module(expr
  SOURCES cuda_source.cpp graph.cpp host_math.cpp interpreter.cpp ops.cpp
  USES rngcount_support Boost::headers)

# Nothing reads the floating-point flags, and GCC vectorises selects and roundings only if told so.
target_compile_options(rngcount_expr PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>")
