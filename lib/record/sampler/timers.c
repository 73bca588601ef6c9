#define _GNU_SOURCE
#include "record/sampler/timers.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/hash.h"
#include "record/core/clock.h"
#include "record/core/kernel.h"
#include "record/core/system.h"

/* musl's names on 32 bits, and a field that glibc leaves without its name. */
#ifndef SYS_timer_settime
#define SYS_timer_settime SYS_timer_settime32
#define SYS_timer_gettime SYS_timer_gettime32
#endif
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum {
    MAX_TIMERS = 8192,
    OWN_TIMER = 0x746b01 /* tells our signals from those of others */
};

typedef struct timer {
    int id;
    pid_t tid;
} timer;

typedef struct timer_setting {
    tk_kernel_time period;
    tk_kernel_time left;
} timer_setting;

static struct {
    atomic_bool is_locked;
    tk_sample_handler handler; /* NULL while stopped */
    int64_t period;
    struct sigaction displaced;
    size_t count;
    size_t probed;
    timer list[MAX_TIMERS];
} timers;

/* The holder may have a lower priority, so this sleeps rather than spins. */
static void acquire(void)
{
    while (atomic_exchange(&timers.is_locked, true))
        syscall(SYS_nanosleep, &(tk_kernel_time){.nanoseconds = 1000}, NULL);
}

void tk_timers_lock(sigset_t *saved)
{
    sigset_t all;
    tk_fill_signal_mask(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved);
    acquire();
}

void tk_timers_unlock(const sigset_t *saved)
{
    atomic_store(&timers.is_locked, false);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}

/* Looking at two timers for each new one keeps the dead from outnumbering the living for long. */
static void drop_dead_timers(void)
{
    for (int i = 0; i < 2 && timers.count; i++) {
        timer *probed = &timers.list[timers.probed++ % timers.count];
        if (syscall(SYS_tgkill, getpid(), probed->tid, 0) != 0 && errno == ESRCH) {
            syscall(SYS_timer_delete, probed->id);
            *probed = timers.list[--timers.count];
        }
    }
}

/* What pthread_getcpuclockid gives, which takes no tid. */
static clockid_t cpu_clock_of(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* The first period is cut at random, or threads shorter than one would never be sampled. */
static bool add_timer(pid_t tid)
{
    drop_dead_timers();
    int id = 0;
    clockid_t clock = cpu_clock_of(tid);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGPROF,
                             .sigev_value.sival_int = OWN_TIMER};
    event.sigev_notify_thread_id = tid;
    errno = EAGAIN;
    if (timers.count == MAX_TIMERS || syscall(SYS_timer_create, clock, &event, &id) != 0)
        return false;
    timers.list[timers.count++] = (timer){id, tid};
    uint64_t chance = tk_hash_pair((uint64_t)tid, (uint64_t)tk_system_time(CLOCK_MONOTONIC));
    timer_setting times = {tk_kernel_time_of(timers.period),
                           tk_kernel_time_of(1 + (int64_t)(chance % (uint64_t)timers.period))};
    return syscall(SYS_timer_settime, id, 0, &times, NULL) == 0;
}

static uint64_t interrupted_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#elif defined(__arm__)
    return context->uc_mcontext.arm_pc;
#elif defined(__i386__)
    return (uint32_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__riscv)
    return context->uc_mcontext.__gregs[REG_PC];
#else
    (void)context;
    return 0;
#endif
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    acquire();
    if (timers.handler && info->si_code == SI_TIMER && info->si_value.sival_int == OWN_TIMER)
        timers.handler(interrupted_address(context), 1 + (unsigned)info->si_overrun);
    atomic_store(&timers.is_locked, false);
    errno = saved_errno;
}

/* Ignoring the signal for a moment discards those still pending, which could otherwise kill. */
static void stop_locked(void)
{
    while (timers.count)
        syscall(SYS_timer_delete, timers.list[--timers.count].id);
    timers.handler = NULL;
    struct sigaction current;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, &current);
    sigaction(SIGPROF, current.sa_sigaction == on_signal ? &timers.displaced : &current, NULL);
}

bool tk_timers_start(unsigned hertz, tk_sample_handler handler)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    tk_fill_signal_mask(&action.sa_mask);
    sigset_t saved;
    tk_timers_lock(&saved);
    timers.handler = handler;
    timers.period = TK_SECOND / hertz;
    sigaction(SIGPROF, &action, &timers.displaced);
    bool started = add_timer(tk_kernel_tid());
    int cause = errno;
    if (!started)
        stop_locked();
    tk_timers_unlock(&saved);
    errno = cause;
    return started;
}

/* The timer of a dead thread is disarmed, and its tid may have been given out again. */
static bool has_timer(pid_t tid)
{
    for (size_t i = 0; i < timers.count; i++) {
        timer_setting times;
        if (timers.list[i].tid == tid &&
            syscall(SYS_timer_gettime, timers.list[i].id, &times) == 0 &&
            (times.left.seconds || times.left.nanoseconds))
            return true;
    }
    return false;
}

void tk_timers_add(pid_t tid)
{
    sigset_t saved;
    tk_timers_lock(&saved);
    if (timers.handler && !has_timer(tid))
        add_timer(tid);
    tk_timers_unlock(&saved);
}

void tk_timers_join(void)
{
    tk_timers_add(tk_kernel_tid());
}

bool tk_timers_swap_action(const struct sigaction *action, struct sigaction *before)
{
    sigset_t saved;
    tk_timers_lock(&saved);
    bool is_sampling = timers.handler != NULL;
    struct sigaction old = timers.displaced;
    if (is_sampling && action)
        timers.displaced = *action;
    if (is_sampling && before)
        *before = old;
    tk_timers_unlock(&saved);
    return is_sampling;
}

bool tk_timers_stop(void)
{
    sigset_t saved;
    tk_timers_lock(&saved);
    bool was_sampling = timers.handler != NULL;
    if (was_sampling)
        stop_locked();
    tk_timers_unlock(&saved);
    return was_sampling;
}

bool tk_timers_forget(void)
{
    atomic_store(&timers.is_locked, false);
    timers.count = 0;
    return tk_timers_stop();
}
