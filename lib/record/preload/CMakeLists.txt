# Loaded into programs that know nothing of it, so it links only libc and is never sanitized.
tracekit_drop_sanitizers()

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB embedded CONFIGURE_DEPENDS ../../base/*.c ../core/*.c)
add_library(tracekit_preload MODULE ${sources} ${embedded}
  ../launch/journal.c ../symbols/mapping.c ../sampler/timers.c)
set_target_properties(tracekit_preload PROPERTIES OUTPUT_NAME tracekit-preload
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(tracekit_preload PRIVATE ../.. ../../../include)
target_compile_options(tracekit_preload PRIVATE ${tracekit_warnings}
  -ffunction-sections -fdata-sections -U_FORTIFY_SOURCE
  -include ${CMAKE_CURRENT_SOURCE_DIR}/glibc_only.h)

# Wrappers need libc's names as they are, and get the NULLs that its headers call impossible.
set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE COMPILE_OPTIONS
  "-U_FILE_OFFSET_BITS;-U_TIME_BITS;-fno-delete-null-pointer-checks;-fno-builtin;-Wno-pedantic")

# Symbols are bound at load, since a signal handler or a child of vfork may be the first to call.
target_link_options(tracekit_preload PRIVATE
  LINKER:--gc-sections,-z,now,-z,defs,-Bsymbolic,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(tracekit_preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(tracekit_product tracekit_preload)
