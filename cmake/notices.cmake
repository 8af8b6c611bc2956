# The program holds code of other projects, so their packages' licence notices go with it.

# rngcount_install_notice(NAME PATTERN...) installs the first file that a pattern matches.
function(rngcount_install_notice name)
  foreach(pattern IN LISTS ARGN)
    file(GLOB notices ${pattern})
    if(notices)
      list(GET notices 0 notice)
      file(REAL_PATH ${notice} notice)
      install(FILES ${notice} RENAME ${name}.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses)
      return()
    endif()
  endforeach()
  message(STATUS "No licence notice of ${name} was found; add it before you pass this build on")
endfunction()

# rngcount_install_debian_notice(PACKAGE DEBIAN_PACKAGE), if the build uses the system's package.
function(rngcount_install_debian_notice package debian)
  if(${package}_DIR MATCHES "^(/usr)?/(lib|share)/")
    set(pattern /usr/share/doc/${debian}/copyright)
  endif()
  rngcount_install_notice(${package} ${pattern})
endfunction()

rngcount_install_debian_notice(fmt libfmt-dev)
rngcount_install_debian_notice(CLI11 libcli11-dev)
rngcount_install_debian_notice(hwy libhwy-dev)
rngcount_install_debian_notice(Boost libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
rngcount_install_debian_notice(nlohmann_json nlohmann-json3-dev)
# Highway's notice refers to this text.
rngcount_install_notice(Apache-2.0 /usr/share/common-licenses/Apache-2.0)

if(RNGCOUNT_HAS_CUDA)
  set(toolkit ${CUDAToolkit_BIN_DIR}/..)
  set(in_wheel nvidia_cuda_runtime-*.dist-info/licenses/License.txt)
  rngcount_install_notice(CUDA ${toolkit}/EULA.txt ${toolkit}/../../${in_wheel} ${toolkit}/*/${in_wheel}
    /usr/share/doc/cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}/copyright)

  # The toolkit's licence leaves out CUB's, with which each of its headers opens.
  find_file(cub_header cub/device/device_reduce.cuh PATHS ${CUDAToolkit_INCLUDE_DIRS}
            PATH_SUFFIXES cccl NO_DEFAULT_PATH NO_CACHE)
  if(cub_header)
    file(READ ${cub_header} opening)
    string(REGEX REPLACE "\n\n.*" "\n" opening "${opening}")
    file(WRITE ${PROJECT_BINARY_DIR}/CUB.txt "${opening}")
  endif()
  rngcount_install_notice(CUB ${PROJECT_BINARY_DIR}/CUB.txt)
endif()
