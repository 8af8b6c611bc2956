rngcount_test(input SOURCES column_test.cpp USES rngcount_input)

if(RNGCOUNT_FUZZ)
  target_compile_options(rngcount_input PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(rngcount_input INTERFACE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_column fuzz_column.cpp)
  target_link_libraries(fuzz_column PRIVATE rngcount_input)
  target_link_options(fuzz_column PRIVATE -fsanitize=fuzzer)
endif()
