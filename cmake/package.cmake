# `cmake --install`, and `cpack` for a .deb and a .tar.gz. rngcount-mpi is a package of its own, so
# that rngcount does not depend on MPI.
install(TARGETS rngcount)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)

# fmt is the one shared library that a system may lack, so a copy goes with the program. A .deb
# depends on the system's instead. The copy is not in lib/, which `pip install --target` leaves out.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL SHARED_LIBRARY)
  install(FILES $<TARGET_FILE:fmt::fmt> RENAME $<TARGET_SONAME_FILE_NAME:fmt::fmt>
          DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/rngcount COMPONENT fmt)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rngcount maintainers")
set(CPACK_PACKAGE_VENDOR rngcount)
set(CPACK_PACKAGE_DESCRIPTION
    "Counts rare events in the streams of cuRAND's generators, on a GPU or a CPU.")
set(CPACK_PACKAGE_FILE_NAME rngcount-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEB_COMPONENT_INSTALL ON)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL fmt)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME rngcount)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL OFF)
include(CPack)
