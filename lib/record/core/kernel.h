/* Files by bare system calls, which no program wraps and which are safe in a signal handler. */
#ifndef TK_RECORD_CORE_KERNEL_H
#define TK_RECORD_CORE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Never inherited by exec, nor the controlling terminal. -1 sets errno. */
int tk_kernel_open(const char *path, int flags);

/* Keeps errno. */
void tk_kernel_close(int fd);

/* The start of a file of /proc or /sys, with a NUL. It is "" if that cannot be read. */
void tk_kernel_read_text(const char *path, char *text, size_t size);

/* Whether `ulimit -f` lets a file grow so far; a write past it would kill. False sets errno. */
bool tk_kernel_allows_size(uint64_t size);

#endif
