/*
 * Linked into a copy of the command, where it stands between the code and the system.
 *
 * Standard input is a socket, and each order on it runs the command in a new process: two 32-bit
 * numbers, a kind of fault and which call of that kind fails, from 1. The answer is the status from
 * waitpid. A last line on standard error counts the calls and what was never released.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum fault_kind {
    ALLOCATION,
    READ,
    WRITE,
    SHORT_TRANSFERS /* every other read and write is interrupted, and the rest do a third */
} fault_kind;

enum {
    MOST_BLOCKS = 1 << 16,
    MOST_DESCRIPTORS = 64
};

static struct {
    int32_t kind;
    int32_t call;
} order;
static atomic_long calls[SHORT_TRANSFERS];

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static int count_descriptors(void)
{
    int count = 0;
    for (int fd = STDERR_FILENO + 1; fd < MOST_DESCRIPTORS; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static bool fails(fault_kind kind)
{
    static const int errors[] = {[ALLOCATION] = ENOMEM, [READ] = EIO, [WRITE] = ENOSPC};
    if (++calls[kind] != order.call || (int32_t)kind != order.kind)
        return false;
    errno = errors[kind];
    return true;
}

static bool transfer_fails(fault_kind kind, size_t *size)
{
    static _Thread_local bool interrupted;
    if (order.kind != SHORT_TRANSFERS)
        return fails(kind);
    *size = (*size + 2) / 3;
    interrupted = !interrupted;
    if (interrupted)
        errno = EINTR;
    return interrupted;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&blocks_lock);
    if (block_count == MOST_BLOCKS)
        abort();
    if (block)
        blocks[block_count++] = block;
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

/* A block that the C library made for itself is not among them. */
static void forget(const void *block)
{
    pthread_mutex_lock(&blocks_lock);
    for (size_t index = block_count; block && index-- > 0;) {
        if (blocks[index] == block) {
            blocks[index] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&blocks_lock);
}

/* The linker's --wrap chooses these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails(ALLOCATION) ? NULL : remember(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails(ALLOCATION) ? NULL : remember(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return fails(ALLOCATION) ? NULL : remember(__real_aligned_alloc(alignment, size));
}

WRAP(char *, strdup, const char *text)
{
    return fails(ALLOCATION) ? NULL : remember(__real_strdup(text));
}

WRAP(void *, realloc, void *block, size_t size)
{
    if (fails(ALLOCATION))
        return NULL;
    forget(block);
    return remember(__real_realloc(block, size));
}

WRAP(void, free, void *block)
{
    forget(block);
    __real_free(block);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *context)
{
    return fails(ALLOCATION) ? EAGAIN : __real_pthread_create(thread, attributes, run, context);
}

WRAP(ssize_t, read, int fd, void *data, size_t size)
{
    return transfer_fails(READ, &size) ? -1 : __real_read(fd, data, size);
}

WRAP(ssize_t, pread64, int fd, void *data, size_t size, off_t offset)
{
    return transfer_fails(READ, &size) ? -1 : __real_pread64(fd, data, size, offset);
}

WRAP(ssize_t, write, int fd, const void *data, size_t size)
{
    return transfer_fails(WRITE, &size) ? -1 : __real_write(fd, data, size);
}

WRAP(ssize_t, pwrite64, int fd, const void *data, size_t size, off_t offset)
{
    return transfer_fails(WRITE, &size) ? -1 : __real_pwrite64(fd, data, size, offset);
}

WRAP(int, openat64, int folder, const char *path, int flags, ...)
{
    va_list more;
    va_start(more, flags);
    mode_t mode = (flags & O_ACCMODE) == O_RDONLY ? 0 : va_arg(more, mode_t);
    va_end(more);
    return fails((flags & O_ACCMODE) == O_RDONLY ? READ : WRITE)
               ? -1
               : __real_openat64(folder, path, flags, mode);
}

WRAP(int, mkstemp64, char *pattern)
{
    return fails(WRITE) ? -1 : __real_mkstemp64(pattern);
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return fails(WRITE) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

WRAP(int, renameat, int from_folder, const char *from, int to_folder, const char *to)
{
    return fails(WRITE) ? -1 : __real_renameat(from_folder, from, to_folder, to);
}

WRAP(int, main, int argc, char **argv)
{
    int descriptors = count_descriptors();
    while (recv(STDIN_FILENO, &order, sizeof order, MSG_WAITALL) == sizeof order) {
        pid_t child = fork();
        if (child == 0) {
            int status = __real_main(argc, argv);
            (void)fprintf(stderr, "ALLOCATION=%ld READ=%ld WRITE=%ld blocks=%zu descriptors=%d\n",
                          calls[ALLOCATION], calls[READ], calls[WRITE], block_count,
                          count_descriptors() - descriptors);
            (void)fflush(NULL);
            _exit(status); /* leaks are counted above, far faster than by a sanitizer */
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) != child ||
            send(STDIN_FILENO, &status, sizeof status, 0) != sizeof status)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */
