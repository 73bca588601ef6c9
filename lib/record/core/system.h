/*
 * Memory and the one lock, fit for signal handlers and for programs that wrap libc.
 *
 * Signals are blocked while the lock is held, so a handler never finds it held by its own thread.
 * SIGBUS is not: see bus_error.h.
 */
#ifndef TK_RECORD_CORE_SYSTEM_H
#define TK_RECORD_CORE_SYSTEM_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any other model may call malloc at a thread's first access. */
#define TK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Most words that threads share lie in mapped files or public structs, and cannot be _Atomic. */
#define TK_LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define TK_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define TK_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define TK_PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define TK_SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* What tk_unlock restores. */
typedef struct tk_locked {
    sigset_t signals;
    int cancel_state;
    int saved_errno;
    bool has_masked;
} tk_locked;

/* Not 0 while the thread works for the recorder. What it would record then is ignored. */
extern TK_THREAD_LOCAL unsigned tk_inside;

/*
 * Set once the process has filtered its system calls, when any of ours could kill it. The calls
 * below then make none but to wait for the lock, and give no memory.
 */
extern bool tk_is_sandboxed;

/* All signals that can be blocked without making a fault in a mapped file fatal. */
void tk_fill_signal_mask(sigset_t *mask);

/* A thread may take the lock again while it holds it. */
void tk_lock(tk_locked *locked);
void tk_unlock(const tk_locked *locked);

/* Lets go of the lock until tk_wake is called on the same word, or for at most so long. */
void tk_wait(uint32_t *word, int64_t nanoseconds);
void tk_wake(uint32_t *word);

/* Runs with the lock held in a new child, before anything else uses the recorder there. */
void tk_session_after_fork(void);

/* These give zeroed memory, or NULL. A forked child has no such mapping. */
void *tk_map_memory(size_t size);
void *tk_map_file(int fd, uint64_t offset, size_t size);

/* Memory that a forked child has a copy of, and memory that it sees as zeros. */
void *tk_map_inherited(size_t size);
void *tk_map_wiped(size_t size);

/* Both keep errno. */
void tk_unmap(void *address, size_t size);
void tk_prefault(void *address, size_t size);

/* Zeroed memory that is never freed, and that a forked child keeps. Needs the lock. */
void *tk_keep(size_t size);

/* Both are 0 in a sandbox. */
pid_t tk_own_pid(void);
int64_t tk_own_tid(void);

#endif
