# Defines tracekit::tracekit (the shared library), tracekit::static and tracekit::command.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/tracekit-targets.cmake)
