rngcount_test(tallies SOURCES integrate_test.cpp long_run_test.cpp sample_test.cpp tally_test.cpp
              USES rngcount_harness)
add_test(NAME long_run
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/long_run_test.sh $<TARGET_FILE:rngcount>)
