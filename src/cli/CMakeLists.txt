rngcount_module(cli
  SOURCES arguments.cpp conflicts.cpp given.cpp help.cpp numbers.cpp options.cpp parse.cpp
          sweep.cpp topics.cpp
  USES rngcount_expr rngcount_input rngcount_report)
target_link_libraries(rngcount_cli PRIVATE CLI11::CLI11)

add_executable(rngcount-manual manual.cpp)
target_link_libraries(rngcount-manual PRIVATE rngcount_cli)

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
install(FILES ${folder}/_rngcount DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
