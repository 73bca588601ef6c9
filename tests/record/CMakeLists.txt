# The Python tests run the programs built here, and judge the traces that those leave.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

function(tracekit_add_recorded name)
  add_executable(record_${name} ${ARGN})
  set_target_properties(record_${name} PROPERTIES OUTPUT_NAME ${name} CXX_STANDARD 11)
  target_compile_options(record_${name} PRIVATE -O1 ${warnings})
  target_include_directories(record_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endfunction()

# The macros are compiled with their users' warnings.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual
    $<$<BOOL:${TRACEKIT_WERROR}>:-Werror>)

tracekit_add_recorded(subject subject.c scenes_events.c scenes_life.c scenes_outputs.c)
target_compile_definitions(record_subject PRIVATE _GNU_SOURCE)
target_link_libraries(record_subject PRIVATE tracekit Threads::Threads)

tracekit_add_recorded(disabled every_macro.c)
target_compile_definitions(record_disabled PRIVATE TRACEKIT_DISABLED)
# To clang-tidy, all that it computes for the macros would be dead code.
set_target_properties(record_disabled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

tracekit_add_recorded(every_macro every_macro.c)
target_link_libraries(record_every_macro PRIVATE tracekit_static)

tracekit_add_recorded(minitrace minitrace.c)
target_compile_definitions(record_minitrace PRIVATE MTR_ENABLED)
target_include_directories(record_minitrace PRIVATE ${PROJECT_SOURCE_DIR}/include/tracekit/compat)
target_link_libraries(record_minitrace PRIVATE tracekit)

if(CMAKE_CXX_COMPILER)
  tracekit_add_recorded(cxx cxx.cpp)
  target_link_libraries(record_cxx PRIVATE tracekit)
endif()

tracekit_add_python_tests(record)
