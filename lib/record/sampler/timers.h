/*
 * SIGPROF for each period of each thread's CPU time.
 *
 * Every thread has a timer of its own: one for the process favours some threads over others. They
 * are POSIX timers because those of setitimer outlive exec, and would kill the next program.
 */
#ifndef TK_RECORD_SAMPLER_TIMERS_H
#define TK_RECORD_SAMPLER_TIMERS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    TK_MAX_SAMPLE_RATE = 10000
};

/*
 * Runs in the signal handler, with the lock held. The kernel looks at timers only at its own ticks,
 * so one sample can stand for several periods.
 */
typedef void (*tk_sample_handler)(uint64_t address, unsigned periods);

/* Samples the calling thread, and those that join or are added. False sets errno. */
bool tk_timers_start(unsigned hertz, tk_sample_handler handler);
void tk_timers_join(void);
void tk_timers_add(pid_t tid);

/*
 * While sampling, does what sigaction would for SIGPROF, but to the action that the stop restores.
 * Returns whether it is sampling.
 */
bool tk_timers_swap_action(const struct sigaction *action, struct sigaction *before);

/* Gives SIGPROF back, and returns whether it was sampling. Async-signal-safe. */
bool tk_timers_stop(void);

/* The child of a fork has no timers; this makes it known, and returns whether the parent had. */
bool tk_timers_forget(void);

/* Keeps sample handlers out, and blocks the calling thread's signals meanwhile. */
void tk_timers_lock(sigset_t *saved);
void tk_timers_unlock(const sigset_t *saved);

#endif
