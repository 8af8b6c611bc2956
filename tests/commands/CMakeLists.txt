add_library(rngcount_harness STATIC harness.cpp)
target_include_directories(rngcount_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(rngcount_harness PUBLIC rngcount_program PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(rngcount_harness PRIVATE RNGCOUNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(rngcount_harness PRIVATE -O0)

include(more.cmake OPTIONAL)
