find_package(Catch2 REQUIRED)

add_library(rngcount_test_main STATIC common/main.cpp)
target_include_directories(rngcount_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rngcount_test_main PUBLIC Catch2::Catch2 rngcount_support)
target_compile_definitions(rngcount_test_main PUBLIC CATCH2_MAJOR=${Catch2_VERSION_MAJOR})

# Tests spend their time in the product, so optimising their own code only slows the build.
target_compile_options(rngcount_test_main PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-O0>")

rngcount_precompile(test_headers USES rngcount_test_main HEADERS common/catch.hpp)

foreach(folder support stats rng lang input job theory cpu gpu run checkpoint report cli commands code mpi
        install python benchmarks)
  add_subdirectory(${folder})
endforeach()

add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/examples.sh $<TARGET_FILE:rngcount>)
add_test(NAME plot COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/plot_test.sh $<TARGET_FILE:rngcount>)
set_tests_properties(plot PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME libraries
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries/real_libraries.py $<TARGET_FILE:rngcount>)
set_tests_properties(libraries PROPERTIES SKIP_RETURN_CODE 77)
foreach(library jax triton numba)
  add_test(NAME library_${library} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries/own_generators.py
                                           $<TARGET_FILE:rngcount> ${library})
  set_tests_properties(library_${library} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# scripts/fuzz links these with libFuzzer. Compiling them here keeps them sound, and linted.
add_library(fuzz_targets OBJECT
            cli/fuzz_numbers.cpp lang/fuzz_expression.cpp input/fuzz_column.cpp checkpoint/fuzz_checkpoint.cpp
            ptx/fuzz_ptx.cpp)
target_link_libraries(fuzz_targets PRIVATE rngcount_test_main rngcount_checkpoint rngcount_ptx)
