# Each commands/NAME.c defines cli_NAME_command.
file(GLOB command_files CONFIGURE_DEPENDS commands/*.c)
set(command_declarations "")
set(command_addresses "")
foreach(file IN LISTS command_files)
  get_filename_component(name ${file} NAME_WE)
  string(APPEND command_declarations "extern const cli_command cli_${name}_command;\n")
  string(APPEND command_addresses "&cli_${name}_command, ")
endforeach()
configure_file(command_table.c.in command_table.c @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tracekit_command ${sources} ${CMAKE_CURRENT_BINARY_DIR}/command_table.c)
set_target_properties(tracekit_command PROPERTIES
  OUTPUT_NAME tracekit EXPORT_NAME command RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(tracekit_command PRIVATE .)
target_compile_options(tracekit_command PRIVATE ${tracekit_warnings})

# Linked statically to start and run faster; it still sees only the public headers.
target_link_libraries(tracekit_command PRIVATE tracekit_static)
add_executable(tracekit::command ALIAS tracekit_command)
add_dependencies(tracekit_product tracekit_command)

include(view/view.cmake)

# The command writes its own completions, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(bash_script ${CMAKE_CURRENT_BINARY_DIR}/tracekit.bash)
  set(zsh_script ${CMAKE_CURRENT_BINARY_DIR}/_tracekit)
  add_custom_command(OUTPUT ${bash_script} ${zsh_script} DEPENDS tracekit_command
    COMMAND tracekit_command --completions bash > ${bash_script}
    COMMAND tracekit_command --completions zsh > ${zsh_script})
  add_custom_target(tracekit_completions ALL DEPENDS ${bash_script} ${zsh_script})
  add_dependencies(tracekit_product tracekit_completions)
  install(FILES ${bash_script} RENAME tracekit
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${zsh_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
