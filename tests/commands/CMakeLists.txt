add_library(rngcount_harness STATIC harness.cpp)
target_include_directories(rngcount_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(rngcount_harness PUBLIC rngcount_program PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(rngcount_harness PRIVATE RNGCOUNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(rngcount_harness PRIVATE -O0)

rngcount_test(commands SOURCES compare_test.cpp count_test.cpp draw_test.cpp exact_test.cpp find_test.cpp
                               force_test.cpp init_test.cpp proof_test.cpp
              USES rngcount_harness rngcount_backend_checks)
target_compile_definitions(test_commands PRIVATE RNGCOUNT_HAS_CUDA=$<BOOL:${RNGCOUNT_HAS_CUDA}>)
if(RNGCOUNT_HAS_CUDA)
  target_link_libraries(test_commands PRIVATE CUDA::curand)
endif()
rngcount_test(frameworks SOURCES frameworks_test.cpp USES rngcount_harness)
target_compile_definitions(test_frameworks PRIVATE RNGCOUNT_HAS_CUDA=$<BOOL:${RNGCOUNT_HAS_CUDA}>)
if(RNGCOUNT_HAS_CUDA)
  target_link_libraries(test_frameworks PRIVATE CUDA::curand)
endif()

add_test(NAME process COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh $<TARGET_FILE:rngcount>
                              $<$<BOOL:${RNGCOUNT_SANITIZE}>:sanitized>)

rngcount_test(tallies SOURCES integrate_test.cpp integrate_error_test.cpp long_run_test.cpp sample_test.cpp
                              tally_test.cpp
              USES rngcount_harness)
add_test(NAME readers
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/readers_test.sh $<TARGET_FILE:rngcount>)
add_test(NAME long_run
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/long_run_test.sh $<TARGET_FILE:rngcount>)
