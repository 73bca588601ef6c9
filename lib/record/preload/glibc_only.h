/*
 * Included before every file of the preloaded library. A program of another libc, such as musl,
 * loads the library too, and must not fail over a name that only glibc has. The library does
 * nothing there.
 */
#ifndef TK_RECORD_PRELOAD_GLIBC_ONLY_H
#define TK_RECORD_PRELOAD_GLIBC_ONLY_H

__asm__(".weak gnu_get_libc_version, dlvsym, on_exit, fcntl64\n"
        ".weak __register_atfork, __isoc23_strtol, __isoc23_strtoll, __isoc23_strtoull");

#endif
