# The .deb. Its libraries lie in the multiarch folder, whatever the prefix of the build.
install_libraries(${tracekit_multiarch_libdir} multiarch EXCLUDE_FROM_ALL)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/components.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# pkg-config reads the files of all that tracekit.pc requires.
list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS libelf-dev libjansson-dev libzstd-dev zlib1g-dev)
if(tracekit_isal)
  list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS libisal-dev)
endif()
list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(debian ${CMAKE_CURRENT_BINARY_DIR}/debian)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${debian}/changelog @ONLY)
install(FILES ${debian}/changelog DESTINATION ${doc_folder} COMPONENT multiarch EXCLUDE_FROM_ALL)

# CPack's own list would warn of the preloaded library, which nothing links to.
file(WRITE ${debian}/shlibs
  "libtracekit ${PROJECT_VERSION_MAJOR} tracekit (>= ${PROJECT_VERSION})\n")
configure_file(${CMAKE_CURRENT_LIST_DIR}/no-script ${debian}/postinst COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/no-script ${debian}/postrm COPYONLY)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${debian}/shlibs ${debian}/postinst ${debian}/postrm ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
