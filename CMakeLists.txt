cmake_minimum_required(VERSION 3.25)
if(SKBUILD)
  # pip brings CMake and Ninja, but no compiler.
  find_program(RNGCOUNT_ANY_CXX NAMES $ENV{CXX} ${CMAKE_CXX_COMPILER} c++ g++ clang++)
  if(NOT RNGCOUNT_ANY_CXX)
    message(FATAL_ERROR "Building rngcount needs a C++20 compiler and some libraries. With apt:\n"
      "  sudo apt-get install g++ libboost-dev libcli11-dev libfmt-dev libhwy-dev nlohmann-json3-dev")
  endif()
endif()
project(rngcount VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Monte Carlo counting on cuRAND's streams")

option(RNGCOUNT_CUDA "Build the GPU back end if nvcc is found" ON)
option(RNGCOUNT_WERROR "Treat compiler warnings as errors" OFF)
option(RNGCOUNT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RNGCOUNT_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(RNGCOUNT_PRECOMPILE "Precompile the common headers, which shortens a whole build" OFF)
option(BUILD_TESTING "Build the tests" ON)
set(RNGCOUNT_CUDA_FAILURE "" CACHE STRING "Why scripts/run left the GPU back end out, if it did")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(CMAKE_INSTALL_RPATH $ORIGIN/../libexec/rngcount)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  # A wheel's files go where they would if the Python environment were the prefix.
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
  set(CMAKE_INSTALL_LIBEXECDIR ${SKBUILD_DATA_DIR}/libexec)
  set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
endif()
include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/compilers.cmake)
include(cmake/modules.cmake)

if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # GCC sees fmt write a number through a null pointer, on a path that is never taken.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-array-bounds;-Wno-stringop-overflow>")
endif()

# With precompiled headers, GCC's optimiser warns falsely inside std::string.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  rngcount_precompile(product_headers)
endif()

# From the bottom up: a folder uses only those before it.
foreach(folder support stats rng toolchain graph input lang ptx job library nvcc cpu gpu run theory
               checkpoint report engine commands cli)
  add_subdirectory(src/${folder})
endforeach()

rngcount_module(program SOURCES src/program.cpp USES rngcount_commands rngcount_cli)
add_executable(rngcount src/main.cpp)
target_link_libraries(rngcount PRIVATE rngcount_program)
add_subdirectory(src/mpi)

include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
