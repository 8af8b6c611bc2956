if(NOT RNGCOUNT_HAS_CUDA)
  rngcount_module(gpu SOURCES absent.cpp USES rngcount_job)
  target_compile_definitions(rngcount_gpu PRIVATE RNGCOUNT_WHY_NO_CUDA="${RNGCOUNT_WHY_NO_CUDA}")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/absent[.]cpp$")
rngcount_module(gpu SOURCES ${sources}
  USES rngcount_job rngcount_toolchain CUDA::cudart_static ${CMAKE_DL_LIBS})
set_property(SOURCE nvrtc_library.cpp PROPERTY COMPILE_DEFINITIONS
             RNGCOUNT_CUDA_LIBRARY_DIR="${RNGCOUNT_CUDA_LIBRARY_DIR}"
             RNGCOUNT_CUDA_INCLUDE_DIR="${RNGCOUNT_CUDA_INCLUDE_DIR}")
