/* Samples and hit counts, as events. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include <tracekit/record.h>

#include "model/recorded.h"
#include "record/preload/preload.h"
#include "record/sampler/guest.h"
#include "record/sampler/timers.h"

/* A kill loses the hits of at most this long. */
enum {
    HITS_INTERVAL = 100 * TK_MILLISECOND
};

/* Both are under the timers' lock. */
static const tk_guest *guest;
static int64_t hits_due;

/* The timers' own calls of sigaction come through our wrapper too. */
static TK_THREAD_LOCAL bool is_in_timers;

static void record_hits(const char *name, uint64_t count)
{
    TRACEKIT_INSTANT(TK_HITS_CATEGORY, name, TRACEKIT_UINT("count", count));
}

/* Needs the timers' lock. */
static void take_hits(void)
{
    if (guest)
        guest->take_hits(record_hits);
}

static void record_sample(uint64_t address, unsigned periods)
{
    char name[TK_ADDRESS_NAME_SIZE];
    tk_name_address(name, address);
    tk_explain_address(address);
    const char *activity = guest ? guest->activity() : NULL;
    tracekit_detail details[] = {TRACEKIT_UINT("weight", periods),
                                 TRACEKIT_STRING("activity", activity)};
    tracekit_record_event(NULL, TRACEKIT_PHASE_INSTANT, TK_SAMPLE_CATEGORY, name, details,
                          activity ? 2 : 1);
    if (guest && tk_preload_now() >= hits_due) {
        take_hits();
        hits_due = tk_preload_now() + HITS_INTERVAL;
    }
}

static unsigned rate(void)
{
    return (unsigned)tk_preload.settings[TK_SETTING_SAMPLE_RATE];
}

void tk_samples_start(void)
{
    is_in_timers = true;
    if (rate() && !tk_timers_start(rate(), record_sample))
        tk_tell_loss("it could not get a timer for sampling");
    is_in_timers = false;
}

void tk_samples_stop(void)
{
    is_in_timers = true;
    if (rate())
        tk_timers_stop();
    is_in_timers = false;
}

void tk_samples_check_thread(void)
{
    sigset_t pending;
    if (rate() && tk_timers_swap_action(NULL, NULL) && sigpending(&pending) == 0 &&
        sigismember(&pending, SIGPROF))
        tk_tell_loss("a thread blocked SIGPROF, and was not sampled");
}

void tk_samples_restart(void)
{
    is_in_timers = true;
    if (rate() && tk_timers_forget())
        tk_samples_start();
    is_in_timers = false;
}

/* As a destructor it runs before the recorder's. */
__attribute__((destructor)) void tk_samples_flush(void)
{
    if (!rate() || !tk_preload.is_on)
        return;
    sigset_t saved;
    tk_timers_lock(&saved);
    take_hits();
    tk_timers_unlock(&saved);
}

TK_EXPORT bool host(const tk_guest *arriving) __asm__(TK_HOST_SYMBOL);

bool host(const tk_guest *arriving)
{
    if (!tk_preload_is_on() || !rate())
        return false;
    sigset_t saved;
    tk_timers_lock(&saved);
    take_hits();
    guest = arriving;
    tk_timers_unlock(&saved);
    return true;
}

/*
 * Returns whether the call has been dealt with. To ask for the action of SIGPROF or to reset it, as
 * daemons do with every signal, leaves the sampler alone. A program that wants the signal gets it.
 */
static bool intercept(int number, const struct sigaction *action, struct sigaction *before)
{
    if (number != SIGPROF || !rate() || !tk_preload.is_on || is_in_timers ||
        getpid() != tk_preload.pid)
        return false;
    if (!action || action->sa_handler == SIG_DFL)
        return tk_timers_swap_action(action, before);
    int saved_errno = errno;
    if (tk_timers_swap_action(NULL, NULL))
        tk_tell_loss("it took SIGPROF, which ended its samples");
    tk_samples_stop();
    errno = saved_errno;
    return false;
}

TK_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    return intercept(number, action, before) ? 0 : TK_NEXT(sigaction)(number, action, before);
}

#define WRAP_SIGNAL(name)                                                                          \
    TK_EXPORT sighandler_t name(int number, sighandler_t handler);                                 \
    sighandler_t name(int number, sighandler_t handler)                                            \
    {                                                                                              \
        struct sigaction before;                                                                   \
        return intercept(number, &(struct sigaction){.sa_handler = handler}, &before)              \
                   ? before.sa_handler                                                             \
                   : TK_NEXT(name)(number, handler);                                               \
    }

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
WRAP_SIGNAL(signal)
WRAP_SIGNAL(__sysv_signal) /* what a program built as strict ISO C calls */
WRAP_SIGNAL(sysv_signal)
WRAP_SIGNAL(bsd_signal)
WRAP_SIGNAL(sigset)
