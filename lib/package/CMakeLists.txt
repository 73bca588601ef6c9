# Installing and packaging. No installed file names the prefix, so the tree can be moved.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tracekit TYPE INCLUDE)
foreach(section 1 3 5 7)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
    FILES_MATCHING PATTERN *.${section})
endforeach()

# `man tracekit_read_path` must find the page that describes the call, also without a database.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/man/*.3)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(links ${CMAKE_CURRENT_BINARY_DIR}/man3)
file(REMOVE_RECURSE ${links})
foreach(page IN LISTS pages)
  get_filename_component(page_name ${page} NAME)
  file(STRINGS ${page} names REGEX "^\\.Nm tracekit_")
  list(TRANSFORM names REPLACE "^\\.Nm ([a-z0-9_]+).*" "\\1.3")
  foreach(name IN LISTS names)
    if(NOT EXISTS ${PROJECT_SOURCE_DIR}/man/${name})
      file(WRITE ${links}/${name} ".so man3/${page_name}\n")
    endif()
  endforeach()
endforeach()
install(DIRECTORY ${links} DESTINATION ${CMAKE_INSTALL_MANDIR})
set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/tracekit)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  DESTINATION ${doc_folder})

list(JOIN tracekit_requires ", " required_packages)
string(REPLACE ">=" " >= " required_packages "${required_packages}")
list(JOIN tracekit_requires " " tracekit_requires)
configure_file(tracekit-config.cmake.in tracekit-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(tracekit-config-version.cmake COMPATIBILITY SameMajorVersion)

# Installs all that goes into the libraries' folder, or names it. Further arguments are install's.
function(install_libraries libdir component)
  set(part COMPONENT ${component} ${ARGN})
  set(made ${CMAKE_CURRENT_BINARY_DIR})
  install(TARGETS tracekit tracekit_static tracekit_command EXPORT tracekit_${component}
    RUNTIME ${part} LIBRARY DESTINATION ${libdir} ${part} ARCHIVE DESTINATION ${libdir} ${part}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  if(TARGET tracekit_preload)
    install(TARGETS tracekit_preload LIBRARY DESTINATION ${libdir}/tracekit ${part})
  endif()

  install(EXPORT tracekit_${component} NAMESPACE tracekit:: FILE tracekit-targets.cmake
    DESTINATION ${libdir}/cmake/tracekit ${part})
  install(FILES ${made}/tracekit-config.cmake ${made}/tracekit-config-version.cmake
    DESTINATION ${libdir}/cmake/tracekit ${part})

  get_filename_component(full_libdir ${libdir} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH includedir_from_libdir ${full_libdir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(tracekit.pc.in ${component}/tracekit.pc @ONLY)
  install(FILES ${made}/${component}/tracekit.pc DESTINATION ${libdir}/pkgconfig ${part})
endfunction()
install_libraries(${CMAKE_INSTALL_LIBDIR} binaries)

if(tracekit_is_top_level)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME
    tracekit-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  # The domain is reserved, so no mail reaches a stranger.
  set(CPACK_PACKAGE_CONTACT "The tracekit maintainers <maintainers@tracekit.invalid>"
    CACHE STRING "The name and address of whoever makes the packages")
  set(CPACK_PACKAGE_DESCRIPTION
    "tracekit records, converts, merges, filters and validates traces of any size.
This package has the command, the libraries, their headers and the manual.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" "_cache/" "/node_modules/"
    "/__pycache__/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(debian/package.cmake)
  include(CPack)
endif()
