#define _GNU_SOURCE
#include "record/core/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/core/clock.h"

tk_kernel_time tk_kernel_time_of(int64_t nanoseconds)
{
    return (tk_kernel_time){(long)(nanoseconds / TK_SECOND), (long)(nanoseconds % TK_SECOND)};
}

pid_t tk_kernel_tid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

void tk_kernel_sleep_on(uint32_t *word, uint32_t value, const tk_kernel_time *timeout)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, timeout, NULL, 0);
}

void tk_kernel_wake(uint32_t *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

int tk_kernel_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY | O_LARGEFILE,
                        0600);
}

void tk_kernel_close(int fd)
{
    int saved_errno = errno;
    syscall(SYS_close, fd);
    errno = saved_errno;
}

void tk_kernel_read_text(const char *path, char *text, size_t size)
{
    long got = 0;
    int fd = tk_kernel_open(path, O_RDONLY);
    if (fd >= 0) {
        got = syscall(SYS_read, fd, text, size - 1);
        tk_kernel_close(fd);
    }
    text[got > 0 ? got : 0] = '\0';
}

bool tk_kernel_allows_size(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

uint32_t tk_kernel_pid_namespace(void)
{
    int saved_errno = errno;
    struct stat status;
    uint32_t number = stat("/proc/self/ns/pid", &status) == 0 ? (uint32_t)status.st_ino : 0;
    errno = saved_errno;
    return number;
}

void tk_kernel_write_error(const char *text, size_t size)
{
    if (syscall(SYS_write, STDERR_FILENO, text, size) >= 0 || (errno != EPIPE && errno != EFBIG))
        return;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, errno == EPIPE ? SIGPIPE : SIGXFSZ);
    sigtimedwait(&raised, NULL, &(struct timespec){0});
}
