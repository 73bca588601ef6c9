file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lib/record/preload/")

# Compiled once for both libraries.
add_library(tracekit_objects OBJECT ${sources})
set_target_properties(tracekit_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(tracekit_objects PRIVATE . ../include)
target_compile_options(tracekit_objects PRIVATE ${tracekit_warnings} -fno-semantic-interposition)
target_link_libraries(tracekit_objects PRIVATE PkgConfig::tracekit_packages)
tracekit_embed(tracekit_objects tk_flame_script report/flame.js)

# An installed command finds the preloaded library from its own place.
file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(preload_definitions TK_INSTALL_LIBDIR_FROM_BINDIR="${libdir_from_bindir}"
  TK_MULTIARCH_LIBDIR="${tracekit_multiarch_libdir}" TK_PRELOAD_OBSTACLE="${tracekit_preload_obstacle}")
set_source_files_properties(record/launch/preload_path.c PROPERTIES
  COMPILE_DEFINITIONS "${preload_definitions}")

if(tracekit_isal)
  set_source_files_properties(io/crc32.c io/inflate.c PROPERTIES COMPILE_DEFINITIONS TK_HAVE_ISAL)
endif()

# The tokenizer is also compiled for AVX2, and chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(formats/json/range_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2")
endif()

add_library(tracekit SHARED $<TARGET_OBJECTS:tracekit_objects>)
add_library(tracekit_static STATIC $<TARGET_OBJECTS:tracekit_objects>)
foreach(library tracekit tracekit_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tracekit
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE PkgConfig::tracekit_packages
    Threads::Threads m ${CMAKE_DL_LIBS})
  add_dependencies(tracekit_product ${library})
endforeach()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map)
set_target_properties(tracekit PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
# The recorder runs code when a thread exits, so dlclose must not unmap it.
target_link_options(tracekit PRIVATE LINKER:--version-script=${exports},-z,nodelete)

set_target_properties(tracekit_static PROPERTIES EXPORT_NAME static)
add_library(tracekit::tracekit ALIAS tracekit)
add_library(tracekit::static ALIAS tracekit_static)

if(tracekit_preload_obstacle)
  message(STATUS "This build is ${tracekit_preload_obstacle}: `tracekit record` is left out")
else()
  add_subdirectory(record/preload)
endif()
