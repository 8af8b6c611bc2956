rngcount_test(code SOURCES commands_test.cpp corpus_test.cpp errors_test.cpp oracle.cpp proofs_test.cpp
                           ptx_files_test.cpp random_programs_test.cpp tables_test.cpp
              USES rngcount_harness)
set_tests_properties(code PROPERTIES COST 300)  # the longest test starts first

# These take billions of samples, which is too many under the sanitizers.
if(NOT RNGCOUNT_SANITIZE)
  target_sources(test_code PRIVATE known_answers_test.cpp)
endif()
