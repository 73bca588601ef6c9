/* Opening, writing and closing go to the kernel directly, since the program may wrap libc's. */
#define _GNU_SOURCE
#include "record/core/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "record/core/kernel.h"
#include "record/core/records.h"
#include "record/core/session.h"

enum {
    /* Clear of the numbers that programs expect, yet within the kernel's first table of 64. */
    LOWEST_DESCRIPTOR = 48,
    MOST_NAMES = 100000,
    MOST_CLAIMS = 16,
    PAGES_A_WRITE = 64,
    READER_WAITS = 100,
    READER_WAIT = 10 * TK_MILLISECOND,
    REGULAR_FLAGS = O_RDWR | O_APPEND
};

typedef enum claim {
    CLAIMED,
    IN_USE,
    CLEARED,
    FAILED
} claim;

/* Static, like the other buffers here, because a signal handler may have a small stack. */
static char other_path[TK_PATH_SIZE];

static int move_up(int fd)
{
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (moved < 0 && fd <= STDERR_FILENO)
        moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return fd;
    tk_kernel_close(fd);
    return moved;
}

static int open_path(const char *path, int flags)
{
    int fd = tk_kernel_open(path, flags);
    return fd < 0 ? -1 : move_up(fd);
}

static int create_path(char *path, int flags)
{
    int fd = open_path(path, REGULAR_FLAGS | O_CREAT | flags);
    /* A launch's folder is gone once its trace is written. */
    if (fd >= 0 || errno != ENOENT || tk_session.plan.is_imposed)
        return fd;
    tk_path_make_folders(path);
    return open_path(path, REGULAR_FLAGS | O_CREAT | flags);
}

static bool leads_to(int fd, const tk_trace_file *file)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

/* Keeps these of its permissions. False where the file system does not keep the mark. */
static bool set_mark(int fd, bool marked, mode_t kept)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    mode_t mode = (status.st_mode & kept) | (marked ? S_ISVTX : 0);
    return fchmod(fd, mode) == 0 && fstat(fd, &status) == 0 && (status.st_mode & 07777) == mode;
}

static bool rename_without_replacing(const char *from, const char *to)
{
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (access(to, F_OK) != 0)
        return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

static bool set_aside(const char *path, const char *reason)
{
    errno = EEXIST;
    for (int number = 1; number < MOST_NAMES && errno == EEXIST; number++) {
        char tag[32];
        (void)snprintf(tag, sizeof tag, ".%s-%d", reason, number);
        if (tk_path_tag(other_path, path, tag) && rename_without_replacing(path, other_path))
            return true;
    }
    return false;
}

/* A child may have recorded here before its parent's first event. */
static bool is_from_this_run(const struct stat *status)
{
    int64_t changed = (int64_t)status->st_mtim.tv_sec * TK_SECOND + status->st_mtim.tv_nsec;
    return tk_session.load_wall_time && changed > tk_session.load_wall_time &&
           changed <= tk_system_time(CLOCK_REALTIME);
}

/* A new file is better than a truncated one, which would fault in whoever has it mapped. */
static claim clear_away(int fd, const char *path, const struct stat *status)
{
    if (status->st_mode & S_ISVTX)
        return set_aside(path, "unclosed") ? CLEARED : IN_USE;
    bool is_known_complete = set_mark(fd, true, 0777) && set_mark(fd, false, 0777);
    if (!is_known_complete || is_from_this_run(status))
        return set_aside(path, "earlier") ? CLEARED : IN_USE;
    if (unlink(path) == 0)
        return CLEARED;
    return ftruncate(fd, 0) == 0 ? CLAIMED : FAILED;
}

static claim try_to_claim(int fd, const char *path)
{
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return IN_USE;
    struct stat opened;
    struct stat named;
    if (fstat(fd, &opened) != 0)
        return FAILED;
    if (stat(path, &named) != 0 || named.st_ino != opened.st_ino)
        return CLEARED;
    bool can_append = tk_session.plan.appends && !(opened.st_mode & S_ISVTX) &&
                      opened.st_size % (off_t)sizeof(uint64_t) == 0;
    return opened.st_size == 0 || can_append ? CLAIMED : clear_away(fd, path, &opened);
}

static claim claim_name(tk_trace_file *file)
{
    struct stat status;
    if (lstat(file->path, &status) == 0 && S_ISLNK(status.st_mode) &&
        realpath(file->path, other_path))
        memcpy(file->path, other_path, sizeof file->path);
    claim result = CLEARED;
    for (int i = 0; i < MOST_CLAIMS && result == CLEARED; i++) {
        int fd = create_path(file->path, 0);
        if (fd < 0)
            return FAILED;
        result = try_to_claim(fd, file->path);
        if (result == CLAIMED)
            file->fd = fd;
        else
            tk_kernel_close(fd);
    }
    return result;
}

static bool create_fresh(tk_trace_file *file, bool adds_pid)
{
    errno = EEXIST;
    for (int number = 1; number < MOST_NAMES && errno == EEXIST; number++) {
        char tag[48] = "";
        int size = adds_pid ? snprintf(tag, sizeof tag, ".%ld", (long)getpid()) : 0;
        if (number > 1)
            (void)snprintf(tag + size, sizeof tag - (size_t)size, "-%d", number);
        if (!tk_path_tag(other_path, file->path, tag))
            return false;
        file->fd = create_path(other_path, O_EXCL);
        if (file->fd >= 0) {
            memcpy(file->path, other_path, sizeof file->path);
            flock(file->fd, LOCK_EX | LOCK_NB);
            return true;
        }
    }
    return false;
}

static bool create_regular(tk_trace_file *file, const char *pattern, bool adds_pid)
{
    bool has_pid = tk_pattern_has(pattern, 'p');
    if (has_pid || adds_pid || tk_pattern_has(pattern, 't'))
        return create_fresh(file, adds_pid && !has_pid);
    claim result = claim_name(file);
    return result == CLAIMED || (result != FAILED && create_fresh(file, true));
}

static bool names_a_stream(const char *path)
{
    static const char *const prefixes[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/",
                                           "/proc/self/fd/"};
    for (size_t i = 0; i < TK_COUNT(prefixes); i++) {
        if (tk_str_starts_with(tk_str_from(path), tk_str_from(prefixes[i])))
            return true;
    }
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* A plain open would wait for ever on a pipe that nobody reads. */
static bool open_stream(tk_trace_file *file)
{
    for (int i = 0; i < READER_WAITS; i++) {
        file->fd = open_path(file->path, O_WRONLY | O_APPEND | O_NONBLOCK);
        if (file->fd >= 0 || errno != ENXIO)
            break;
        nanosleep(&(struct timespec){.tv_nsec = READER_WAIT}, NULL);
    }
    return file->fd >= 0;
}

bool tk_trace_file_create(tk_trace_file *file, tk_error *error)
{
    const char *pattern = tk_session.plan.pattern;
    bool adds_pid = tk_session.is_child && tk_session.plan.is_inherited;
    file->fd = -1;
    file->holds_descriptor = true;
    bool opened = tk_pattern_expand(file->path, pattern);
    file->is_regular = !names_a_stream(file->path);
    if (opened)
        opened = file->is_regular ? create_regular(file, pattern, adds_pid) : open_stream(file);
    struct stat status;
    if (!opened || fstat(file->fd, &status) != 0) {
        tk_fail_errno(error, "cannot record to %s", file->path[0] ? file->path : "that path");
        if (opened)
            tk_kernel_close(file->fd);
        return false;
    }
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->size = file->is_regular ? (uint64_t)status.st_size : 0;
    if (file->is_regular)
        set_mark(file->fd, true, S_IRWXU);
    memcpy(tk_session.path, file->path, sizeof file->path);
    return true;
}

bool tk_trace_file_is_local(const tk_trace_file *file)
{
    /* NFS, SMB, CIFS, SMB2, 9P, AFS, Ceph, FUSE, Lustre and GPFS. */
    static const uint32_t remote[] = {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, 0xff534d42, 0xfe534d42,
                                      V9FS_MAGIC,      AFS_FS_MAGIC,    0x00c36400, 0x65735546,
                                      0x0bd00bd0,      0x47504653};
    struct statfs system;
    if (!file->is_regular || fstatfs(file->fd, &system) != 0)
        return false;
    for (size_t i = 0; i < TK_COUNT(remote); i++) {
        if ((uint32_t)system.f_type == remote[i])
            return false;
    }
    return true;
}

int tk_trace_file_reach(tk_trace_file *file)
{
    if (leads_to(file->fd, file))
        return file->fd;
    file->fd = -1;
    int fd = open_path(file->path,
                       O_NONBLOCK | (file->is_regular ? REGULAR_FLAGS : O_WRONLY | O_APPEND));
    if (leads_to(fd, file)) {
        if (file->is_regular && file->holds_descriptor)
            flock(fd, LOCK_EX | LOCK_NB);
        file->fd = fd;
    } else if (fd >= 0) {
        tk_kernel_close(fd);
        errno = ESTALE;
    }
    return file->fd;
}

void tk_trace_file_let_go(tk_trace_file *file)
{
    if (leads_to(file->fd, file))
        tk_kernel_close(file->fd);
    file->fd = -1;
}

void tk_trace_file_rest(tk_trace_file *file)
{
    if (!file->holds_descriptor)
        tk_trace_file_let_go(file);
}

void tk_trace_file_truncate(tk_trace_file *file, uint64_t size)
{
    int saved_errno = errno;
    if (ftruncate(file->fd, (off_t)size) == 0)
        file->size = size;
    errno = saved_errno;
}

/* A chunk mapped past the end would fault, so a file that another has cut is left alone. */
static bool has_its_size(const tk_trace_file *file)
{
    if (lseek(file->fd, 0, SEEK_END) == (off_t)file->size)
        return true;
    errno = ESTALE;
    return false;
}

bool tk_trace_file_is_intact(tk_trace_file *file)
{
    int saved_errno = errno;
    bool is_intact = tk_trace_file_reach(file) < 0 || has_its_size(file);
    errno = saved_errno;
    return is_intact;
}

static bool append_copies(tk_trace_file *file, const uint64_t *page, size_t size, size_t count)
{
    if (!tk_kernel_allows_size(file->size + (uint64_t)count * size) || !has_its_size(file))
        return false;
    union {
        const void *given;
        void *passed;
    } bytes = {page};
    struct iovec pages[PAGES_A_WRITE];
    for (size_t i = 0; i < PAGES_A_WRITE; i++)
        pages[i] = (struct iovec){bytes.passed, size};
    for (size_t left = count; left > 0;) {
        size_t now = TK_MIN(left, (size_t)PAGES_A_WRITE);
        errno = ENOSPC;
        if (syscall(SYS_writev, file->fd, pages, now) != (long)(now * size)) {
            tk_trace_file_truncate(file, file->size);
            return false;
        }
        left -= now;
    }
    file->size += (uint64_t)count * size;
    return true;
}

bool tk_trace_file_append(tk_trace_file *file, const uint64_t *page, size_t count)
{
    return append_copies(file, page, TK_PAGE_SIZE, count);
}

static bool append_padding(tk_trace_file *file, size_t size, size_t count)
{
    static uint64_t page[TK_PAGE_WORDS];
    page[0] = tk_padding(size / sizeof *page);
    return append_copies(file, page, size, count);
}

bool tk_trace_file_append_padding(tk_trace_file *file, size_t count)
{
    return append_padding(file, TK_PAGE_SIZE, count);
}

bool tk_trace_file_fill_page(tk_trace_file *file)
{
    size_t used = (size_t)(file->size % TK_PAGE_SIZE);
    return used == 0 || append_padding(file, TK_PAGE_SIZE - used, 1);
}

void tk_trace_file_close(tk_trace_file *file, bool is_complete)
{
    if (file->is_regular && tk_trace_file_reach(file) >= 0) {
        if (is_complete)
            set_mark(file->fd, false, 0777);
        /* The lock would otherwise last as long as any thread's mapping. */
        flock(file->fd, LOCK_UN);
    }
    tk_trace_file_let_go(file);
}

void tk_trace_file_discard(tk_trace_file *file)
{
    if (file->is_regular && file->size == 0)
        unlink(file->path);
    tk_trace_file_close(file, true);
}
