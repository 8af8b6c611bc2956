# The peers of scripts/bench. Only the target `benchmarks` builds them.

set(RNGCOUNT_PEER_ARCH native CACHE STRING "-march for the CPU peers")

add_custom_target(benchmarks)

function(rngcount_peer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_options(${name} PRIVATE -s)
  add_dependencies(benchmarks ${name})
endfunction()

rngcount_peer(peer_cpu cpu_main.cpp peer.cpp)
target_compile_definitions(peer_cpu PRIVATE RNGCOUNT_PEER_ARCH="${RNGCOUNT_PEER_ARCH}")
target_compile_options(peer_cpu PRIVATE -O3 -march=${RNGCOUNT_PEER_ARCH} -ffp-contract=fast -fopenmp-simd)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(peer_cpu PRIVATE -mprefer-vector-width=512)
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(RANDOM123_INCLUDE_DIR)
  target_sources(peer_cpu PRIVATE cpu_random123.cpp)
  target_include_directories(peer_cpu SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
  target_compile_definitions(peer_cpu PRIVATE RNGCOUNT_PEER_RANDOM123)
endif()

if(NOT RNGCOUNT_HAS_CUDA OR NOT TARGET CUDA::curand)
  return()
endif()

rngcount_peer(plain_program plain_program.cu)
rngcount_peer(peer_gpu gpu_main.cu gpu_code.cu gpu_counts.cu gpu_tallies.cu gpu_libraries.cu peer.cpp)
target_link_libraries(peer_gpu PRIVATE CUDA::curand)
target_compile_options(peer_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

target_sources(peer_cpu PRIVATE cpu_code.cpp cpu_curand.cpp)
set_property(SOURCE cpu_code.cpp PROPERTY COMPILE_OPTIONS -Wno-unknown-pragmas)
target_link_libraries(peer_cpu PRIVATE CUDA::curand)
target_compile_definitions(peer_cpu PRIVATE RNGCOUNT_PEER_CURAND)

# Intel MKL, as from conda-forge's mkl-static and mkl-include. It is linked statically, so that the
# peer can be copied to another machine.
set(mkl_hints HINTS ENV MKLROOT ENV CONDA_PREFIX /opt/mkl)
find_path(MKL_INCLUDE_DIR mkl_vsl.h ${mkl_hints} PATH_SUFFIXES include mkl)
foreach(part intel_lp64 sequential core)
  find_library(MKL_${part} libmkl_${part}.a ${mkl_hints} PATH_SUFFIXES lib)
endforeach()
if(MKL_INCLUDE_DIR AND MKL_intel_lp64 AND MKL_sequential AND MKL_core)
  target_sources(peer_cpu PRIVATE cpu_mkl.cpp)
  target_include_directories(peer_cpu SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
  target_compile_definitions(peer_cpu PRIVATE RNGCOUNT_PEER_MKL)
  target_link_libraries(peer_cpu PRIVATE
    "$<LINK_GROUP:RESCAN,${MKL_intel_lp64},${MKL_sequential},${MKL_core}>"
    Threads::Threads ${CMAKE_DL_LIBS})
endif()
