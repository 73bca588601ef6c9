# The programs that the tests of `tracekit record` run, as build/tests/trace/NAME.
function(add_subject name)
  add_executable(trace_${name} ${ARGN})
  set_target_properties(trace_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(trace_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(trace_${name} PRIVATE -Wall -Wextra -UNDEBUG)
  target_link_libraries(trace_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(trace_programs trace_${name})
endfunction()

add_custom_target(trace_programs)
add_subject(instrumented programs/instrumented.c)
target_link_libraries(trace_instrumented PRIVATE tracekit)

add_subdirectory(programs)
tracekit_add_python_tests(trace)

if(TARGET unit_support)
  tracekit_add_program_test(trace test_launch.c unit_support)
  target_compile_definitions(trace_launch PRIVATE PRELOAD="$<TARGET_FILE:tracekit_preload>")
  add_dependencies(trace_launch tracekit_preload)
endif()
