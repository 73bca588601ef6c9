#define _GNU_SOURCE /* O_TMPFILE */

#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

int tk_open_at(int folder, const char *path, int flags, mode_t mode)
{
    int fd;
    do
        fd = openat(folder, path, flags | O_CLOEXEC | O_NOCTTY, mode);
    while (fd < 0 && errno == EINTR);
    return fd;
}

int tk_open_unnamed(int folder, const char *path, mode_t mode)
{
#ifdef O_TMPFILE
    return tk_open_at(folder, path, O_TMPFILE | O_RDWR, mode);
#else
    (void)folder, (void)path, (void)mode;
    errno = ENOTSUP;
    return -1;
#endif
}

bool tk_is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

/* Whether to repeat a failed call. If it would have blocked, this first waits for `event`. */
static bool should_retry(int fd, short event)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

ptrdiff_t tk_read_some(int fd, void *data, size_t size)
{
    ssize_t got;
    do
        got = read(fd, data, size);
    while (got < 0 && should_retry(fd, POLLIN));
    return got;
}

/* Counts what a call moved into `*done`. False if the transfer cannot go on. */
static bool advance(ssize_t moved, size_t *done, int fd, short event)
{
    if (moved < 0)
        return should_retry(fd, event);
    if (moved == 0)
        errno = EIO;
    *done += (size_t)moved;
    return moved > 0;
}

bool tk_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (!advance(write(fd, (const char *)data + done, size - done), &done, fd, POLLOUT))
            return false;
    }
    return true;
}

bool tk_read_all_at(int fd, void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t moved = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (!advance(moved, &done, fd, POLLIN))
            return false;
    }
    return true;
}

bool tk_write_all_at(int fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t moved = pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (!advance(moved, &done, fd, POLLOUT))
            return false;
    }
    return true;
}
