rngcount_test(report SOURCES human_test.cpp writer_test.cpp
              USES rngcount_report nlohmann_json::nlohmann_json)
