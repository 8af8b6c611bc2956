set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME install COMMAND ${here}/install.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
add_test(NAME deb COMMAND ${here}/deb_test.sh ${CMAKE_CPACK_COMMAND} ${PROJECT_BINARY_DIR})
add_test(NAME architectures COMMAND ${CMAKE_COMMAND} -P ${here}/architectures_test.cmake)
add_test(NAME old_cmake COMMAND ${here}/old_cmake_test.sh)
add_test(NAME missing_libraries COMMAND ${here}/missing_libraries_test.sh ${CMAKE_COMMAND})
add_test(NAME find_nvcc COMMAND ${here}/find_nvcc_test.sh ${CMAKE_COMMAND})
add_test(NAME nvidia_wheels COMMAND ${here}/nvidia_wheels_test.sh $<TARGET_FILE:rngcount>)
add_test(NAME fallback
         COMMAND ${here}/fallback_test.sh $<$<BOOL:${RNGCOUNT_HAS_CUDA}>:${CMAKE_CUDA_COMPILER}>)
set_tests_properties(deb PROPERTIES SKIP_RETURN_CODE 77)
# Both write the list of installed files into the build folder.
set_tests_properties(install deb PROPERTIES RESOURCE_LOCK install_manifest)
