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

tracekit_add_recorded(subject subject.c scenes_events.c scenes_host.c scenes_life.c scenes_outputs.c)
target_compile_definitions(record_subject PRIVATE _GNU_SOURCE)
target_link_libraries(record_subject PRIVATE tracekit Threads::Threads)

tracekit_add_recorded(disabled every_macro.c)
target_compile_definitions(record_disabled PRIVATE TRACEKIT_DISABLED)
# To clang-tidy, all that it computes for the macros would be dead code.
set_target_properties(record_disabled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

tracekit_add_recorded(every_macro every_macro.c)
target_link_libraries(record_every_macro PRIVATE tracekit_static)

add_library(record_plugin MODULE plugin.c)
set_target_properties(record_plugin PROPERTIES OUTPUT_NAME plugin)
target_link_libraries(record_plugin PRIVATE tracekit_static)
tracekit_add_recorded(plugin_host plugin_host.c)
target_link_libraries(record_plugin_host PRIVATE ${CMAKE_DL_LIBS})

# Further arguments are definitions.
function(tracekit_add_minitrace name source)
  tracekit_add_recorded(${name} ${source})
  target_compile_definitions(record_${name} PRIVATE ${ARGN})
  target_include_directories(record_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include/tracekit/compat)
  target_link_libraries(record_${name} PRIVATE tracekit)
endfunction()

tracekit_add_minitrace(minitrace minitrace.c MTR_ENABLED)
tracekit_add_minitrace(minitrace_off minitrace.c)
target_compile_options(record_minitrace_off PRIVATE -Wno-unused)
set_target_properties(record_minitrace_off PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(CMAKE_CXX_COMPILER)
  tracekit_add_recorded(cxx cxx.cpp)
  target_link_libraries(record_cxx PRIVATE tracekit)
  tracekit_add_minitrace(minitrace_cxx minitrace_cxx.cpp MTR_ENABLED)
  tracekit_add_minitrace(minitrace_cxx03 minitrace_cxx.cpp MTR_ENABLED)
  set_target_properties(record_minitrace_cxx03 PROPERTIES CXX_STANDARD 98 CXX_EXTENSIONS OFF)
  target_compile_options(record_minitrace_cxx03 PRIVATE -Wno-pedantic -Wno-variadic-macros)
endif()

tracekit_add_python_tests(record)
