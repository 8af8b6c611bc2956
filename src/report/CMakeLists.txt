rngcount_module(report
  SOURCES delimited.cpp encoder.cpp human.cpp json.cpp progress.cpp stdout.cpp table.cpp writer.cpp
  USES rngcount_support)
target_link_libraries(rngcount_report PRIVATE Boost::headers nlohmann_json::nlohmann_json)
