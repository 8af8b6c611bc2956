# The libraries that the program is built with. One message names all that are missing.

# rngcount_find(PACKAGE VERSION DEBIAN_PACKAGE CONDA_PACKAGE)
macro(rngcount_find package version debian conda)
  find_package(${package} ${version} QUIET CONFIG)
  if(NOT ${package}_FOUND)
    string(APPEND missing "\n  ${package} ${version} or later")
    string(APPEND missing_in_debian " ${debian}")
    string(APPEND missing_in_conda " ${conda}")
  endif()
endmacro()

find_package(Threads REQUIRED)
rngcount_find(fmt 9 libfmt-dev fmt)
rngcount_find(CLI11 2.1 libcli11-dev cli11)
rngcount_find(hwy 1.0.3 libhwy-dev libhwy)
rngcount_find(Boost 1.74 libboost-dev libboost-devel)
rngcount_find(nlohmann_json 3.11 nlohmann-json3-dev nlohmann_json)

if(missing)
  message(FATAL_ERROR "Building rngcount needs these libraries, which were not found:${missing}\n"
                      "Install them with one of these commands:\n"
                      "  sudo apt-get install${missing_in_debian}\n"
                      "  conda install -c conda-forge${missing_in_conda}")
endif()
