# Installing and packaging. No installed file names the prefix, so the tree can be moved.
install(TARGETS tracekit tracekit_static tracekit_command EXPORT tracekit
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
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
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tracekit)

include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tracekit)
write_basic_package_version_file(tracekit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tracekit NAMESPACE tracekit:: FILE tracekit-targets.cmake DESTINATION ${cmake_folder})
install(FILES tracekit-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tracekit-config-version.cmake
  DESTINATION ${cmake_folder})

file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries ${tracekit_packages_LIBRARIES} m ${CMAKE_DL_LIBS})
list(JOIN private_libraries " -l" private_libraries)
configure_file(tracekit.pc.in tracekit.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tracekit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(tracekit_is_top_level)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME
    tracekit-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The tracekit maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
    "tracekit records, converts, merges, filters and validates traces of any size.
This package has the command, the libraries, their headers and the manual.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" "_cache/" "/node_modules/"
    "/__pycache__/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian-layout.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CPack's own list would warn of the preloaded library, which nothing links to.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shlibs
    "libtracekit ${PROJECT_VERSION_MAJOR} tracekit (>= ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  # Only the static library needs these.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libelf-dev, libjansson-dev, libzstd-dev, zlib1g-dev")
  if(tracekit_isal)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libisal-dev")
  endif()
  include(CPack)
endif()
