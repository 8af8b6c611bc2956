rngcount_module(cli
  SOURCES arguments.cpp conflicts.cpp given.cpp help.cpp numbers.cpp options.cpp parse.cpp
          real_range.cpp sweep.cpp topics.cpp
  USES rngcount_lang rngcount_library rngcount_input rngcount_report)
target_link_libraries(rngcount_cli PRIVATE Boost::headers CLI11::CLI11)

add_executable(rngcount-manual manual.cpp)
target_link_libraries(rngcount-manual PRIVATE rngcount_cli Boost::headers)

set(folder ${PROJECT_BINARY_DIR}/manual)
set(pages ${folder}/rngcount.1 ${folder}/rngcount.bash ${folder}/_rngcount)
add_custom_command(OUTPUT ${pages}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
  COMMAND rngcount-manual ${folder}
  DEPENDS rngcount-manual
  COMMENT "Writing the man page and shell completions")
add_custom_target(manual_pages ALL DEPENDS ${pages})

install(FILES ${folder}/rngcount.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${folder}/rngcount.bash RENAME rngcount
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh reads vendor-completions under /usr, and site-functions only under /usr/local. The
# prefix is not known until installation, and for a .deb it is the /usr of CPack's staging folder.
install(CODE "
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/DEB/.*)/usr/?$\" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()
  cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_DATADIR}\" zsh \${zsh_folder}
             OUTPUT_VARIABLE zsh_folder)
  file(INSTALL \"${folder}/_rngcount\" DESTINATION \"\${zsh_folder}\")")
