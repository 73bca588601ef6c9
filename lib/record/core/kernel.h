/* Bare system calls, which no program wraps and which are safe in a signal handler. */
#ifndef TK_RECORD_CORE_KERNEL_H
#define TK_RECORD_CORE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A length of time as those calls take it. On 32 bits, libc's struct timespec may be wider. */
typedef struct tk_kernel_time {
    long seconds;
    long nanoseconds;
} tk_kernel_time;

tk_kernel_time tk_kernel_time_of(int64_t nanoseconds);

pid_t tk_kernel_tid(void);

/* Sleeps if the word has that value: until it is woken, or for at most `timeout` unless NULL. */
void tk_kernel_sleep_on(uint32_t *word, uint32_t value, const tk_kernel_time *timeout);
void tk_kernel_wake(uint32_t *word, int count);

/* Never inherited by exec, nor the controlling terminal. A new file is private. -1 sets errno. */
int tk_kernel_open(const char *path, int flags);

/* Keeps errno. */
void tk_kernel_close(int fd);

/* The start of a file of /proc or /sys, with a NUL. It is "" if that cannot be read. */
void tk_kernel_read_text(const char *path, char *text, size_t size);

/* Whether `ulimit -f` lets a file grow so far; a write past it would kill. False sets errno. */
bool tk_kernel_allows_size(uint64_t size);

/* A number for the process's pid namespace, or 0 without /proc. Keeps errno. */
uint32_t tk_kernel_pid_namespace(void);

/* Writes to standard error, and takes back the signal of a failure. Signals must be blocked. */
void tk_kernel_write_error(const char *text, size_t size);

#endif
