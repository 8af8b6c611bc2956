# A precompiled header serves only files with the same options, and some modules have these.
add_library(rngcount_precompiled_options INTERFACE)
target_link_libraries(rngcount_precompiled_options INTERFACE fmt::fmt)
target_compile_options(rngcount_precompiled_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>")

# rngcount_precompile(NAME [USES ...] [HEADERS ...]) compiles the common headers and these once, if
# RNGCOUNT_PRECOMPILE is on. rngcount_reuse_headers(TARGET NAME) then gives them to a target.
function(rngcount_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;HEADERS")
  if(RNGCOUNT_PRECOMPILE)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
    add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    target_link_libraries(${name} PRIVATE rngcount_precompiled_options ${arg_USES})
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/common_headers.hpp ${arg_HEADERS})
  endif()
endfunction()

function(rngcount_reuse_headers target name)
  if(TARGET ${name})
    target_link_libraries(${target} PRIVATE rngcount_precompiled_options)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()

# rngcount_module(NAME [SOURCES ...] USES ...) declares the library rngcount_NAME of one src/ folder.
# Without SOURCES it has every .cpp file of the folder but main.cpp.
function(rngcount_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp)
    list(FILTER arg_SOURCES EXCLUDE REGEX "/main[.]cpp$")
  endif()
  add_library(rngcount_${name} STATIC ${arg_SOURCES})
  target_include_directories(rngcount_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(rngcount_${name} PUBLIC ${arg_USES})
  rngcount_reuse_headers(rngcount_${name} product_headers)
endfunction()

# rngcount_test(NAME SOURCES ... USES ...) declares the Catch2 program test_NAME.
function(rngcount_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE rngcount_test_main ${arg_USES})
  rngcount_reuse_headers(test_${name} test_headers)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS catch)
endfunction()
