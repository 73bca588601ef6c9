# The page's files, as a table, and the server's library.
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set(page_declarations "")
set(page_rows "")
foreach(file IN LISTS page_files)
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER view_${name} array)
  tracekit_embed(tracekit_command ${array} ${file})
  string(APPEND page_declarations
    "extern const unsigned char ${array}[];\nextern const size_t ${array}_size;\n")
  string(APPEND page_rows "{\"${name}\", ${array}, &${array}_size}, ")
endforeach()
file(CONFIGURE OUTPUT page_table.c @ONLY CONTENT [[
#include "view/page_files.h"
@page_declarations@
const view_page_file view_page_files[] = {@page_rows@{0}};
]])
target_sources(tracekit_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_table.c)

if(TRACEKIT_VIEW)
  pkg_check_modules(tracekit_microhttpd libmicrohttpd>=0.9.71)
endif()
if(TRACEKIT_VIEW AND tracekit_microhttpd_FOUND)
  # It is loaded when `view` runs: linked, its GnuTLS would double the start-up of every command.
  set(library libmicrohttpd.so.12)
  if(APPLE)
    set(library ${tracekit_microhttpd_LIBDIR}/libmicrohttpd.12.dylib)
  endif()
  set_source_files_properties(view/server.c PROPERTIES
    COMPILE_DEFINITIONS VIEW_MICROHTTPD="${library}"
    INCLUDE_DIRECTORIES "${tracekit_microhttpd_INCLUDE_DIRS}")
  target_link_libraries(tracekit_command PRIVATE ${CMAKE_DL_LIBS})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libmicrohttpd12 PARENT_SCOPE)
else()
  message(STATUS "No libmicrohttpd: `tracekit view` will only say so")
endif()
