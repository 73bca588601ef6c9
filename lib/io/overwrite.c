#include "io/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "io/descriptor.h"

static bool grow(int fd, off_t size, off_t new_size, bool *touched)
{
    int failure = new_size > size ? posix_fallocate(fd, size, new_size - size) : 0;
    if (failure) {
        *touched = ftruncate(fd, size) != 0;
        errno = failure;
    }
    return !failure;
}

bool tk_overwrite(int to, int from, bool *touched)
{
    struct stat old;
    struct stat new;
    if (fstat(to, &old) != 0 || fstat(from, &new) != 0 ||
        !grow(to, old.st_size, new.st_size, touched))
        return false;
    *touched = true;
    char block[TK_KIB(32)];
    for (uint64_t at = 0; at < (uint64_t) new.st_size; at += sizeof block) {
        size_t size = (size_t)TK_MIN((uint64_t) new.st_size - at, (uint64_t)sizeof block);
        if (!tk_read_all_at(from, block, size, at) || !tk_write_all_at(to, block, size, at))
            return false;
    }
    return ftruncate(to, new.st_size) == 0 && fsync(to) == 0;
}
