/* System calls that are repeated after a signal, and wait where a descriptor would not. */
#ifndef TK_IO_DESCRIPTOR_H
#define TK_IO_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* All of these set errno when they fail. Descriptors are closed on exec. */

int tk_open_at(int folder, const char *path, int flags, mode_t mode);

/* A new file without a name in the folder `path`, or -1 also where the system has no such files. */
int tk_open_unnamed(int folder, const char *path, mode_t mode);

/* Whether a read would return at once. */
bool tk_is_readable(int fd);

ptrdiff_t tk_read_some(int fd, void *data, size_t size);
bool tk_write_all(int fd, const void *data, size_t size);

bool tk_read_all_at(int fd, void *data, size_t size, uint64_t offset);
bool tk_write_all_at(int fd, const void *data, size_t size, uint64_t offset);

#endif
