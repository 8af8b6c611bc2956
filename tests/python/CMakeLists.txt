foreach(name module triton triton_gpu)
  add_test(NAME python_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:rngcount> ${name}_test.py)
  set_tests_properties(python_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
