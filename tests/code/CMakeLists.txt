rngcount_test(code SOURCES commands_test.cpp corpus_test.cpp errors_test.cpp known_answers_test.cpp oracle.cpp
                           proofs_test.cpp ptx_files_test.cpp random_programs_test.cpp
              USES rngcount_harness)
set_tests_properties(code PROPERTIES COST 300)  # the longest test starts first
