# The checks that every back end must pass. They run the oracle, so they stay optimised.
add_library(rngcount_backend_checks STATIC
  ../common/curand_host.cpp ../common/evaluation_checks.cpp ../common/random_jobs.cpp
  ../common/scan_checks.cpp)
target_include_directories(rngcount_backend_checks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(rngcount_backend_checks PUBLIC rngcount_lang rngcount_library)
target_compile_options(rngcount_backend_checks PRIVATE -O1)
target_compile_definitions(rngcount_backend_checks PRIVATE
  RNGCOUNT_HAS_CUDA=$<BOOL:${RNGCOUNT_HAS_CUDA}>)
if(RNGCOUNT_HAS_CUDA)
  target_link_libraries(rngcount_backend_checks PRIVATE CUDA::toolkit)
endif()

rngcount_test(cpu SOURCES backend_test.cpp USES rngcount_cpu rngcount_backend_checks)
if(NOT CMAKE_CROSSCOMPILING) # A cross compiler cannot compile for the processor at hand.
  target_compile_definitions(test_cpu PRIVATE RNGCOUNT_CXX="${CMAKE_CXX_COMPILER}")
endif()
add_test(NAME threads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/threads_test.sh $<TARGET_FILE:rngcount>)
