if(NOT TARGET tracekit_preload)
  return()
endif()

# The programs that the tests of `tracekit record` run, as build/tests/launch/NAME.
function(add_subject name)
  add_executable(launch_${name} ${ARGN})
  set_target_properties(launch_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(launch_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(launch_${name} PRIVATE -Wall -Wextra -UNDEBUG)
  target_link_libraries(launch_${name} PRIVATE Threads::Threads rt ${CMAKE_DL_LIBS})
  add_dependencies(launch_programs launch_${name})
endfunction()

add_custom_target(launch_programs)
add_subject(instrumented programs/instrumented.c)
target_link_libraries(launch_instrumented PRIVATE tracekit)

add_subdirectory(programs)
tracekit_add_python_tests(launch)

if(TARGET unit_support)
  tracekit_add_program_test(launch test_library.c unit_support)
  target_compile_definitions(launch_library PRIVATE PRELOAD="$<TARGET_FILE:tracekit_preload>")
  add_dependencies(launch_library tracekit_preload)
endif()
