# Chooses the CUDA Toolkit, and sets CMAKE_CUDA_COMPILER if that can compile a program.

include(CheckLanguage)
include(${CMAKE_CURRENT_LIST_DIR}/find_nvcc.cmake)

if(SKBUILD)
  # pyproject.toml asks for NVIDIA's wheels, which serve where the system has no toolkit.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia.cu13 as it; print(*it.__path__, sep=';')"
                  OUTPUT_VARIABLE wheels OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
  rngcount_find_nvcc(nvcc ${wheels})
  cmake_path(GET nvcc PARENT_PATH toolkit)
  cmake_path(GET toolkit PARENT_PATH toolkit)
  if(NOT nvcc)
    set(CMAKE_CUDA_COMPILER NOTFOUND)
  elseif(toolkit IN_LIST wheels)
    # The wheels have no lib64, where nvcc looks, and no libcudart.so, by which CMake knows a toolkit.
    set(ENV{LIBRARY_PATH} "${toolkit}/lib:$ENV{LIBRARY_PATH}")
    set(CUDA_CUDART ${toolkit}/lib/libcudart_static.a CACHE FILEPATH "")
    set(RNGCOUNT_TOOLKIT_IS_TEMPORARY ON CACHE INTERNAL "")
  endif()
  if(nvcc)
    set(ENV{CUDACXX} ${nvcc})
  endif()
endif()
check_language(CUDA)

# Sets where the program falls back to for nvcc, NVRTC and the headers. pip deletes its own toolkit
# after the build, and anyone could then put other code at that path.
macro(rngcount_remember_toolkit)
  if(RNGCOUNT_TOOLKIT_IS_TEMPORARY)
    set(RNGCOUNT_CUDA_LIBRARY_DIR /usr/local/cuda/lib64)
    set(RNGCOUNT_CUDA_INCLUDE_DIR /usr/local/cuda/include)
  else()
    set(RNGCOUNT_BUILT_WITH_NVCC ${CMAKE_CUDA_COMPILER})
    set(RNGCOUNT_CUDA_LIBRARY_DIR ${CUDAToolkit_LIBRARY_DIR})
    list(GET CUDAToolkit_INCLUDE_DIRS 0 RNGCOUNT_CUDA_INCLUDE_DIR)
  endif()
endmacro()
