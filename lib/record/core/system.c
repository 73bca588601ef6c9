#define _GNU_SOURCE
#include "record/core/system.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/core/clock.h"
#include "record/core/kernel.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    FREE,
    HELD,
    WANTED
};

enum {
    KEEP_BLOCK = 64 * 1024,
    /* The lock is held for about as long as a chunk takes to append, and a sleep costs more. */
    SPIN_TIME = 200 * 1000
};

TK_THREAD_LOCAL unsigned tk_inside;
bool tk_is_sandboxed;

static TK_THREAD_LOCAL unsigned lock_depth;
static uint32_t lock_word;
static bool is_new_child;
static pid_t adopted_pid;

/* False in any new child, also of _Fork or clone, which run no fork handlers. */
static bool *is_same_process;

static bool try_acquire(void)
{
    uint32_t expected = FREE;
    return TK_LOAD(lock_word) == FREE &&
           __atomic_compare_exchange_n(&lock_word, &expected, HELD, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

static void acquire(void)
{
    if (try_acquire())
        return;
    int64_t until = tk_system_time(CLOCK_MONOTONIC) + SPIN_TIME;
    while (TK_LOAD(lock_word) != WANTED && tk_system_time(CLOCK_MONOTONIC) < until) {
        if (try_acquire())
            return;
    }
    while (__atomic_exchange_n(&lock_word, WANTED, __ATOMIC_ACQUIRE) != FREE)
        tk_kernel_sleep_on(&lock_word, WANTED, NULL);
}

static void release(void)
{
    if (__atomic_exchange_n(&lock_word, FREE, __ATOMIC_RELEASE) == WANTED)
        tk_kernel_wake(&lock_word, 1);
}

static void adopt_child(void)
{
    TK_STORE(lock_word, HELD);
    is_new_child = false;
    adopted_pid = tk_own_pid();
    if (is_same_process)
        *is_same_process = true;
    tk_session_after_fork();
}

static void watch_for_bare_forks(void)
{
    bool *flag = tk_map_wiped(sizeof *flag);
    if (flag) {
        *flag = true;
        TK_PUBLISH(is_same_process, flag);
    }
}

void tk_fill_signal_mask(sigset_t *mask)
{
    sigfillset(mask);
    sigdelset(mask, SIGBUS);
}

void tk_lock(tk_locked *locked)
{
    locked->saved_errno = errno;
    locked->has_masked = false;
    if (lock_depth > 0) {
        lock_depth++;
        return;
    }
    locked->has_masked = !TK_LOAD(tk_is_sandboxed);
    if (locked->has_masked) {
        sigset_t all;
        tk_fill_signal_mask(&all);
        pthread_sigmask(SIG_SETMASK, &all, &locked->signals);
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &locked->cancel_state);
    lock_depth = 1;
    tk_inside++;
    const bool *same = TK_ACQUIRE(is_same_process);
    if (is_new_child || (same && !*same))
        adopt_child();
    else
        acquire();
    if (!is_same_process)
        watch_for_bare_forks();
}

void tk_unlock(const tk_locked *locked)
{
    if (--lock_depth == 0) {
        release();
        tk_inside--;
        pthread_setcancelstate(locked->cancel_state, NULL);
        if (locked->has_masked)
            pthread_sigmask(SIG_SETMASK, &locked->signals, NULL);
    }
    errno = locked->saved_errno;
}

void tk_wait(uint32_t *word, int64_t nanoseconds)
{
    tk_kernel_time timeout = tk_kernel_time_of(nanoseconds);
    uint32_t seen = *word;
    release();
    tk_kernel_sleep_on(word, seen, &timeout);
    acquire();
}

void tk_wake(uint32_t *word)
{
    ++*word;
    tk_kernel_wake(word, INT_MAX);
}

/*
 * The lock is not taken around a fork. libc takes malloc's locks next, and their holder may be in a
 * signal handler that waits for ours. So the child makes do with whatever state it finds.
 */
static void after_fork_in_child(void)
{
    is_new_child = tk_is_sandboxed || adopted_pid != getpid();
    tk_locked locked;
    tk_lock(&locked);
    tk_unlock(&locked);
}

/* Registering takes a lock of libc's, so it cannot wait for an event, which a handler may raise. */
__attribute__((constructor(101))) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static void *map(size_t size, int flags, int fd, uint64_t offset, int advice)
{
    if (TK_LOAD(tk_is_sandboxed))
        return NULL;
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, (off_t)offset);
    if (address == MAP_FAILED)
        return NULL;
    madvise(address, size, advice);
    return address;
}

void *tk_map_memory(size_t size)
{
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, MADV_DONTFORK);
}

void *tk_map_file(int fd, uint64_t offset, size_t size)
{
    return map(size, MAP_SHARED, fd, offset, MADV_DONTFORK);
}

void *tk_map_inherited(size_t size)
{
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, MADV_NORMAL);
}

void *tk_map_wiped(size_t size)
{
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0, MADV_WIPEONFORK);
}

void tk_unmap(void *address, size_t size)
{
    int saved_errno = errno;
    if (!TK_LOAD(tk_is_sandboxed))
        munmap(address, size);
    errno = saved_errno;
}

void tk_prefault(void *address, size_t size)
{
    int saved_errno = errno;
    madvise(address, size, MADV_POPULATE_WRITE);
    errno = saved_errno;
}

void *tk_keep(size_t size)
{
    /* The first block is static, so that a program that is out of memory can still record. */
    static uint64_t first_block[KEEP_BLOCK / 8];
    static char *next = (char *)first_block;
    static size_t left = sizeof first_block;

    size = (size + 7) / 8 * 8;
    if (size > left) {
        size_t block_size = TK_MAX(size, (size_t)KEEP_BLOCK);
        char *block = tk_map_inherited(block_size);
        if (!block)
            return NULL;
        TK_PUBLISH(left, 0);
        TK_PUBLISH(next, block);
        TK_PUBLISH(left, block_size);
    }
    /* In this order, a child that is forked meanwhile never overrates what is left. */
    TK_PUBLISH(left, left - size);
    TK_PUBLISH(next, next + size);
    return next - size;
}

pid_t tk_own_pid(void)
{
    return TK_LOAD(tk_is_sandboxed) ? 0 : getpid();
}

int64_t tk_own_tid(void)
{
    return TK_LOAD(tk_is_sandboxed) ? 0 : tk_kernel_tid();
}
