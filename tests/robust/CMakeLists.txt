# These tests need Linux's devices and limits, and the names that glibc gives its calls.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT tracekit_has_glibc)
  return()
endif()

# The command once more, with each call that faults.c wraps led through it.
get_target_property(command_sources tracekit_command SOURCES)
add_executable(robust_faulty faults.c ${command_sources})
set_target_properties(robust_faulty PROPERTIES
  OUTPUT_NAME faulty RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/robust)
target_include_directories(robust_faulty PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_compile_options(robust_faulty PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(robust_faulty PRIVATE tracekit_static)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults.c)
file(STRINGS faults.c wrappers REGEX "^WRAP\\(")
foreach(wrapper IN LISTS wrappers)
  string(REGEX REPLACE "^WRAP\\([^,]*, ([a-z_0-9]+),.*" "\\1" name "${wrapper}")
  target_link_options(robust_faulty PRIVATE LINKER:--wrap=${name})
endforeach()

# Where the dependencies can be linked in too, their allocations also fail.
foreach(name jansson zstd z)
  find_library(tracekit_${name}_archive lib${name}.a)
  if(tracekit_${name}_archive)
    target_link_libraries(robust_faulty PRIVATE ${tracekit_${name}_archive})
  endif()
endforeach()

tracekit_add_python_tests(robust)
