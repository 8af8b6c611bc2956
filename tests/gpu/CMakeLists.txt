rngcount_test(gpu SOURCES backend_test.cpp USES rngcount_run rngcount_backend_checks)
if(RNGCOUNT_HAS_CUDA)
  rngcount_test(nvrtc SOURCES nvrtc_test.cpp USES rngcount_gpu rngcount_nvcc)

  # The program, with a made-up set of GPUs in place of the runtime's.
  add_executable(mock_gpus ${PROJECT_SOURCE_DIR}/src/main.cpp mock_runtime.cpp)
  target_link_libraries(mock_gpus PRIVATE rngcount_program CUDA::toolkit)
  foreach(call cudaGetDeviceCount cudaGetDeviceProperties cudaGetDeviceProperties_v2
               cudaDeviceGetAttribute cudaSetDevice cudaFuncGetAttributes cudaMemGetInfo access)
    string(REPLACE _v2 "" mock mock_${call})
    target_link_options(mock_gpus PRIVATE LINKER:--wrap=${call},--defsym=__wrap_${call}=${mock})
  endforeach()
  add_test(NAME devices COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/devices_test.sh
                                $<TARGET_FILE:mock_gpus> ${CUDAToolkit_LIBRARY_DIR})
  add_test(NAME settled COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/settled_test.sh $<TARGET_FILE:mock_gpus>)

  add_test(NAME compute_sanitizer
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sanitizer_test.sh $<TARGET_FILE:rngcount>)
  set_tests_properties(compute_sanitizer PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(RNGCOUNT_HAS_CUDA)
  rngcount_test(function_errors SOURCES function_errors_test.cpp function_values.cu
                                        ${PROJECT_SOURCE_DIR}/src/gpu/check.cpp
                USES rngcount_graph CUDA::cudart_static Threads::Threads)
  rngcount_test(fusing SOURCES fusing_test.cpp USES rngcount_harness)
  rngcount_test(auto SOURCES auto_test.cpp USES rngcount_harness)
endif()
