# Languages, standards and the flags that every target shares.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RNGCOUNT_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(RNGCOUNT_CUDA AND CMAKE_CUDA_COMPILER)
  # Machine code for every major architecture, and PTX for cards newer than the toolkit.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "CUDA architectures; OFF means all")
  endif()
  enable_language(CUDA)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    # CUDA 12 still lists Maxwell and Pascal, which lack `__grid_constant__`.
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80-real 90)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
  elseif(NOT CMAKE_CUDA_ARCHITECTURES)
    # nvcc's own list: CMake's is as old as CMake.
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-arch=all-major;-Wno-deprecated-gpu-targets>")
  endif()
  # Debian 12's CMake, 3.25.1, is the last not to know this flag.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  find_package(CUDAToolkit 12 REQUIRED)
  set(RNGCOUNT_HAS_CUDA ON)
else()
  set(RNGCOUNT_HAS_CUDA OFF)
  message(NOTICE "rngcount: building for the CPU alone (no nvcc, or RNGCOUNT_CUDA is off)")
endif()

# The expression front end decides what is fused, so the host compiler must not.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")
# GCC raises these falsely inside std::optional and std::string.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")
add_link_options(LINKER:--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RNGCOUNT_WERROR})

if(RNGCOUNT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  add_link_options(${sanitizers})
endif()
