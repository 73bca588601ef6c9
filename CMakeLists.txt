cmake_minimum_required(VERSION 3.19)

file(STRINGS include/tracekit/status.h version_lines REGEX "^#define TRACEKIT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(tracekit VERSION ${version} LANGUAGES C
        DESCRIPTION "Library and toolkit for performance traces")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" tracekit_is_top_level)
option(TRACEKIT_TESTS "Build the tests" ${tracekit_is_top_level})
option(TRACEKIT_CORPUS_TESTS "Also test against the corpus and tools in ../shared" OFF)
option(TRACEKIT_ISAL "Use ISA-L for gzip input and CRC-32, if it is installed" ON)
option(TRACEKIT_VIEW "Build the server of `tracekit view`, if libmicrohttpd is installed" ON)
option(TRACEKIT_WERROR "Make warnings in lib/ and cli/ errors" OFF)
set(TRACEKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(tracekit_is_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64 _TIME_BITS=64)
# Results must not depend on the processor: ARM has an unsigned char, and fuses multiply and add.
add_compile_options(-fsigned-char -ffp-contract=off)

if(TRACEKIT_SANITIZE)
  add_compile_options(-fsanitize=${TRACEKIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Relocating the sanitizers' tables would take a third of each short run.
  add_link_options(-fsanitize=${TRACEKIT_SANITIZE}
    $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()

# Leaves sanitizers out of the calling directory.
function(tracekit_drop_sanitizers)
  foreach(options COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(values ${options})
    list(FILTER values EXCLUDE REGEX "sanitize|coverage|no-pie")
    set_directory_properties(PROPERTIES ${options} "${values}")
  endforeach()
endfunction()

# tracekit_embed(TARGET NAME FILE...) compiles the files, joined, into the target as
#   const unsigned char NAME[];  const size_t NAME_size;
# A NUL follows the bytes, and is not counted. No program is run, so cross builds work too.
function(tracekit_embed target name)
  set(hex "")
  foreach(file IN LISTS ARGN)
    get_filename_component(file "${file}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" part HEX)
    string(APPEND hex "${part}")
  endforeach()
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <stddef.h>
const unsigned char @name@[] = {
@bytes@0};
const size_t @name@_size = sizeof @name@ - 1;
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()

set(tracekit_warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla
    -Wcast-qual -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes
    $<$<BOOL:${TRACEKIT_WERROR}>:-Werror>)

include(GNUInstallDirs)
set(tracekit_multiarch_libdir lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# What the library links, with the least versions. The installed files ask for the same.
set(tracekit_requires jansson>=2.11 libelf>=0.173 libzstd>=1.4.0 zlib>=1.2.11)
set(tracekit_isal "")
if(TRACEKIT_ISAL)
  pkg_check_modules(tracekit_libisal libisal>=2.30)
  if(tracekit_libisal_FOUND)
    set(tracekit_isal libisal>=2.30)
  endif()
endif()
list(APPEND tracekit_requires ${tracekit_isal})
pkg_check_modules(tracekit_packages REQUIRED IMPORTED_TARGET GLOBAL ${tracekit_requires})

# The library that `record` preloads wraps glibc's calls, of which 32 bits have two sets.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdlib.h tracekit_has_glibc)
set(tracekit_preload_obstacle "")
if(NOT tracekit_has_glibc)
  set(tracekit_preload_obstacle "for another C library")
elseif(CMAKE_SIZEOF_VOID_P LESS 8)
  set(tracekit_preload_obstacle "for 32 bits")
endif()

# All that is installed, without the tests.
add_custom_target(tracekit_product)

add_subdirectory(lib)
add_subdirectory(cli)
add_subdirectory(lib/package)
if(TRACEKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
