#define _GNU_SOURCE
#include "record/launch/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "record/core/kernel.h"

static bool has_room(int fd, size_t size)
{
    struct stat file;
    return fstat(fd, &file) == 0 && tk_kernel_allows_size((uint64_t)file.st_size + size);
}

/* Bare system calls are neither wrapped nor points of cancellation. */
bool tk_journal_append(const char *path, tk_fact fact, tk_str text)
{
    fact.magic = TK_FACT_MAGIC;
    fact.text_size = (uint16_t)TK_MIN(text.size, TK_FACT_MAX_TEXT);
    struct {
        const void *data;
        size_t size;
    } parts[] = {{&fact, sizeof fact}, {text.data, fact.text_size}};
    _Static_assert(sizeof parts[0] == sizeof(struct iovec), "an iovec of constant bytes");
    size_t size = sizeof fact + fact.text_size;

    int fd = tk_kernel_open(path, O_WRONLY | O_APPEND);
    if (fd < 0)
        return false;
    bool written = has_room(fd, size) && syscall(SYS_writev, fd, parts, 2) == (long)size;
    tk_kernel_close(fd);
    return written;
}

static size_t add_word(char *room, size_t size, const char *word)
{
    size_t length = TK_MIN(strlen(word) + 1, TK_FACT_MAX_TEXT - size);
    memcpy(room + size, word, length);
    return size + length;
}

tk_str tk_command_text(char room[TK_FACT_MAX_TEXT], const char *path, char *const argv[])
{
    size_t size = add_word(room, 0, path ? path : "");
    for (; argv && *argv; argv++) {
        if (size == TK_FACT_MAX_TEXT)
            return tk_str_of(room, size - (room[size - 1] == '\0'));
        size = add_word(room, size, *argv);
    }
    return tk_str_of(room, size);
}

static int64_t nanoseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

tk_usage tk_usage_of(const struct rusage *usage)
{
    return (tk_usage){nanoseconds(usage->ru_utime), nanoseconds(usage->ru_stime),
                      (int64_t)usage->ru_maxrss * 1024};
}
