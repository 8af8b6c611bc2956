rngcount_module(cpu USES rngcount_job rngcount_toolchain)

# Only Highway's headers are used.
target_include_directories(rngcount_cpu SYSTEM PRIVATE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
