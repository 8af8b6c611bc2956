rngcount_test(expr SOURCES bounds_test.cpp compiler_test.cpp language_test.cpp USES rngcount_expr)
target_compile_definitions(test_expr PRIVATE
  RNGCOUNT_CXX="${CMAKE_CXX_COMPILER}"
  RNGCOUNT_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  RNGCOUNT_EXACT_CSV="${PROJECT_SOURCE_DIR}/tests/data/exact.csv")

option(RNGCOUNT_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
if(RNGCOUNT_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "RNGCOUNT_FUZZ needs Clang: add -DCMAKE_CXX_COMPILER=clang++")
  endif()
  # The fuzzer is guided by the coverage of the library, so that needs instrumenting too.
  target_compile_options(rngcount_expr PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(rngcount_expr INTERFACE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_expression fuzz_expression.cpp)
  target_include_directories(fuzz_expression PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_expression PRIVATE rngcount_expr)
  target_link_options(fuzz_expression PRIVATE -fsanitize=fuzzer)
endif()
