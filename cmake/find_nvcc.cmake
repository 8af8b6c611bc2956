# rngcount_find_nvcc(RESULT [FOLDER...]) gives the nvcc that CUDACXX names, or else the first on the
# PATH, in CUDA_HOME, CUDA_PATH, /usr/local/cuda or the folders. It passes over any before CUDA 12.
# `cmake -P find_nvcc.cmake` prints it.
cmake_minimum_required(VERSION 3.25)

function(rngcount_check_nvcc is_good nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE said ERROR_QUIET)
  if(NOT said MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    set(${is_good} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(rngcount_find_nvcc result)
  set(name "$ENV{CUDACXX}")
  if(NOT name)
    set(name nvcc)
  endif()
  find_program(found_nvcc NAMES ${name} VALIDATOR rngcount_check_nvcc NO_CACHE NO_DEFAULT_PATH
               PATHS ENV PATH ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda ${ARGN} PATH_SUFFIXES bin)
  set(${result} ${found_nvcc} PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  rngcount_find_nvcc(nvcc)
  if(nvcc)
    execute_process(COMMAND ${CMAKE_COMMAND} -E echo ${nvcc})
  endif()
endif()
