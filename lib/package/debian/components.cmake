# Run by CPack for each generator: a .deb takes its libraries from the component `multiarch`.
if(CPACK_GENERATOR STREQUAL "DEB")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${build} tracekit Unspecified / ${build} tracekit multiarch /)
endif()
