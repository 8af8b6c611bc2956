# The headers that code compiled at run time includes.
set(root ${PROJECT_SOURCE_DIR}/src)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${root} ${root}/rng/*.hpp ${root}/gpu/kernels/*.cuh
     ${root}/gpu/tuned/*.cuh ${root}/library/*.cuh ${root}/nvcc/*.cuh)
list(APPEND embedded support/portable.hpp graph/arithmetic.hpp graph/narrow.hpp
     graph/ptx_arithmetic.hpp graph/ops.def job/bookmark.hpp job/sum.hpp job/tile.hpp job/walking.hpp
     job/window.hpp cpu/read_ahead.hpp cpu/walk_call.hpp gpu/kernels/arguments.hpp)
list(JOIN embedded "," embedded_names)
list(TRANSFORM embedded PREPEND ${root}/)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DHEADERS=${embedded_names} -DOUTPUT=embedded_headers.cpp
          -P ${embedder}
  DEPENDS ${embedded} ${embedder}
  VERBATIM)

rngcount_module(toolchain SOURCES compilers.cpp headers.cpp process.cpp wheels.cpp embedded_headers.cpp
  USES rngcount_support ${CMAKE_DL_LIBS})
set_property(SOURCE compilers.cpp PROPERTY COMPILE_DEFINITIONS
             RNGCOUNT_BUILT_WITH_NVCC="${RNGCOUNT_BUILT_WITH_NVCC}"
             RNGCOUNT_BUILT_WITH_CXX="${CMAKE_CXX_COMPILER}")
