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
    if (rate() && !tk_timers_start(rate(), record_sample, false))
        tk_tell((tk_fact){.kind = TK_FACT_LOST}, TK_STR("it could not get a timer for sampling"));
    is_in_timers = false;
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
    if (!rate())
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

/* A program that sets SIGPROF gets it: our timers would kill it, or mislead its handler. */
static void yield_signal(int number, sighandler_t handler)
{
    if (number != SIGPROF || !rate() || is_in_timers || getpid() != tk_preload.pid)
        return;
    int saved_errno = errno;
    is_in_timers = true;
    if (tk_timers_stop() && handler != SIG_DFL)
        tk_tell((tk_fact){.kind = TK_FACT_LOST},
                TK_STR("it took SIGPROF, which ended its samples"));
    is_in_timers = false;
    errno = saved_errno;
}

TK_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (action)
        yield_signal(number, action->sa_handler);
    return TK_NEXT(sigaction)(number, action, before);
}

TK_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    yield_signal(number, handler);
    return TK_NEXT(signal)(number, handler);
}

/* What a program built as strict ISO C calls for signal. */
TK_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    yield_signal(number, handler);
    return TK_NEXT(__sysv_signal)(number, handler);
}
