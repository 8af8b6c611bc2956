rngcount_module(cpu
  SOURCES backend.cpp chunk.cpp collector.cpp column_kernels.cpp columns.cpp cores.cpp costs.cpp
          evaluate.cpp groups.cpp library_loops.cpp reference.cpp scan.cpp sieve.cpp
          word_kernels.cpp
  USES rngcount_job)

# Only Highway's headers are used.
target_include_directories(rngcount_cpu SYSTEM PRIVATE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
