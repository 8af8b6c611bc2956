rngcount_test(gpu SOURCES backend_test.cpp USES rngcount_run rngcount_backend_checks)
if(RNGCOUNT_HAS_CUDA)
  rngcount_test(nvrtc SOURCES nvrtc_test.cpp USES rngcount_gpu)
endif()
