# Languages, standards and the flags that every target shares.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT RNGCOUNT_CUDA)
  set(RNGCOUNT_WHY_NO_CUDA "it was built with RNGCOUNT_CUDA off")
elseif(RNGCOUNT_CUDA_FAILURE)
  set(RNGCOUNT_WHY_NO_CUDA "${RNGCOUNT_CUDA_FAILURE}")
else()
  include(${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake)
  if(NOT CMAKE_CUDA_COMPILER)
    set(RNGCOUNT_WHY_NO_CUDA "it was built with no working nvcc of CUDA 12 or later")
  endif()
endif()

if(NOT RNGCOUNT_WHY_NO_CUDA)
  # Activating conda's nvcc sets a list of its own, which ends in a virtual architecture. It leaves
  # out some GPUs, and with CUDA 12 it names others that are too old for the kernels.
  if("$ENV{CUDAARCHS_BACKUP}" STREQUAL UNSET AND "$ENV{CUDAARCHS}" MATCHES "-virtual$")
    unset(ENV{CUDAARCHS})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "CUDA architectures; OFF means all")
  endif()
  enable_language(CUDA)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    # This is nvcc's own list, because CMake's is as old as CMake.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code
                    OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    include(${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake)
    rngcount_cuda_architectures(CMAKE_CUDA_ARCHITECTURES "${known}" ${CMAKE_SYSTEM_PROCESSOR})
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
  # Debian 12's CMake, 3.25.1, is the last not to know this flag.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  find_package(CUDAToolkit 12 REQUIRED)
  set(RNGCOUNT_HAS_CUDA ON)
  rngcount_remember_toolkit()
else()
  set(RNGCOUNT_HAS_CUDA OFF)
  message(NOTICE "rngcount: building for the CPU alone (${RNGCOUNT_WHY_NO_CUDA})")
endif()

# The expression front end decides what is fused, so the host compiler must not.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")
# GCC raises these falsely inside std::optional and std::string.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")
if(CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
  # GCC 12.4 raises this falsely where a vector is assigned a list of one item.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-stringop-overread>")
endif()
# On Arm, GCC notes each function whose calling convention changed in GCC 10.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>")
add_link_options(LINKER:--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RNGCOUNT_WERROR})

if(RNGCOUNT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_definitions(RNGCOUNT_SANITIZE)
elseif(RNGCOUNT_SANITIZE_THREADS)
  set(sanitizers -fsanitize=thread)
endif()
if(sanitizers)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  add_link_options(${sanitizers})
endif()
