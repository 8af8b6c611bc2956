rngcount_test(cli SOURCES numbers_test.cpp parse_test.cpp USES rngcount_cli)
add_test(NAME completion
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion_test.sh ${PROJECT_BINARY_DIR}/manual)
