rngcount_test(gpu SOURCES backend_test.cpp USES rngcount_run rngcount_backend_checks)
if(RNGCOUNT_HAS_CUDA)
  rngcount_test(nvrtc SOURCES nvrtc_test.cpp USES rngcount_gpu)
  add_test(NAME compute_sanitizer
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sanitizer_test.sh $<TARGET_FILE:rngcount>)
  set_tests_properties(compute_sanitizer PROPERTIES SKIP_RETURN_CODE 77)
endif()
