rngcount_test(cli SOURCES numbers_test.cpp parse_test.cpp USES rngcount_cli)
add_test(NAME completion
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion_test.sh ${PROJECT_BINARY_DIR}/manual)

if(RNGCOUNT_FUZZ)
  target_compile_options(rngcount_cli PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_numbers fuzz_numbers.cpp)
  target_link_libraries(fuzz_numbers PRIVATE rngcount_cli)
  target_link_options(fuzz_numbers PRIVATE -fsanitize=fuzzer)
endif()
