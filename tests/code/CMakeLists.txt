rngcount_test(code SOURCES commands_test.cpp errors_test.cpp oracle.cpp proofs_test.cpp ptx_files_test.cpp
                           random_programs_test.cpp tables_test.cpp
              USES rngcount_harness)
set_tests_properties(code PROPERTIES COST 300)  # the longest test starts first

# These take billions of samples, or compile much code, which is too slow under the sanitizers.
if(NOT RNGCOUNT_SANITIZE)
  target_sources(test_code PRIVATE corpus_test.cpp known_answers_test.cpp)
endif()
