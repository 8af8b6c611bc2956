if(NOT RNGCOUNT_HAS_CUDA)
  rngcount_module(gpu SOURCES absent.cpp USES rngcount_job)
  target_compile_definitions(rngcount_gpu PRIVATE RNGCOUNT_WHY_NO_CUDA="${RNGCOUNT_WHY_NO_CUDA}")
  return()
endif()

# What kernels compiled at run time include.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
     ${PROJECT_SOURCE_DIR}/src/rng/*.hpp kernels/*.cuh tuned/*.cuh)
list(APPEND embedded support/portable.hpp graph/arithmetic.hpp graph/narrow.hpp graph/ptx_arithmetic.hpp
     graph/ops.def
     job/sum.hpp job/tile.hpp job/window.hpp gpu/kernels/arguments.hpp)
list(JOIN embedded "," embedded_names)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/src/)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DHEADERS=${embedded_names}
          -DOUTPUT=embedded_headers.cpp -P ${embedder}
  DEPENDS ${embedded} ${embedder}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/absent[.]cpp$")
rngcount_module(gpu SOURCES ${sources} embedded_headers.cpp
  USES rngcount_job CUDA::cudart_static ${CMAKE_DL_LIBS})
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include_dir)
set_property(SOURCE nvrtc.cpp PROPERTY COMPILE_DEFINITIONS
             RNGCOUNT_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}"
             RNGCOUNT_CUDA_INCLUDE_DIR="${cuda_include_dir}")
