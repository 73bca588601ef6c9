/* The start, name and end of threads. */
#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "record/core/kernel.h"
#include "record/preload/preload.h"
#include "record/sampler/timers.h"

enum {
    NAME_SIZE = 16,
    MAX_STARTING = 4096
};

typedef struct thread_start {
    union {
        void *(*posix)(void *);
        thrd_start_t standard;
    };
    void *argument;
    int64_t time;
    pid_t creator;
} thread_start;

/* What a new thread is to run, from its creation until it has started. */
static thread_start starts[MAX_STARTING];
static atomic_bool is_taken[MAX_STARTING];

static pthread_key_t end_key;
static bool has_end_key;

TK_THREAD_LOCAL pid_t tk_known_tid;
static TK_THREAD_LOCAL char inherited_name[NAME_SIZE];

/* The name may have been written to /proc, where no wrapper sees it. */
static void on_thread_end(void *unused)
{
    (void)unused;
    tk_functions_forget(true);
    if (!tk_preload.is_on)
        return;
    char name[NAME_SIZE] = "";
    syscall(SYS_prctl, PR_GET_NAME, name);
    tk_samples_check_thread();
    if (tk_kernel_tid() != tk_preload.pid)
        tk_tell((tk_fact){.kind = TK_FACT_THREAD_ENDED},
                tk_str_from(strcmp(name, inherited_name) != 0 ? name : ""));
}

void tk_threads_start(void)
{
    tk_known_tid = tk_kernel_tid();
    has_end_key = pthread_key_create(&end_key, on_thread_end) == 0;
}

/* NULL leaves the thread as it is. */
static thread_start *prepare(thread_start start)
{
    if (!tk_preload_is_on() || getpid() != tk_preload.pid)
        return NULL;
    tk_explain_address((uintptr_t)start.posix);
    start.creator = tk_kernel_tid();
    start.time = tk_preload_now();
    for (size_t i = 0; i < MAX_STARTING; i++) {
        if (!is_taken[i] && !atomic_exchange(&is_taken[i], true)) {
            starts[i] = start;
            return &starts[i];
        }
    }
    return NULL;
}

static void release(const thread_start *slot)
{
    is_taken[slot - starts] = false;
}

static thread_start begin(const thread_start *slot)
{
    thread_start start = *slot;
    release(slot);
    if (TK_LOAD(tk_is_sandboxed))
        return start;
    int saved_errno = errno;
    tk_known_tid = tk_kernel_tid();
    syscall(SYS_prctl, PR_GET_NAME, inherited_name);
    tk_tell((tk_fact){.kind = TK_FACT_THREAD_STARTED,
                      .time = start.time,
                      .thread = {(uintptr_t)start.posix, start.creator}},
            TK_STR(""));
    if (has_end_key)
        pthread_setspecific(end_key, &end_key);
    if (tk_preload.settings[TK_SETTING_SAMPLE_RATE])
        tk_timers_join();
    errno = saved_errno;
    return start;
}

static void *run_posix(void *slot)
{
    thread_start start = begin(slot);
    return start.posix(start.argument);
}

static int run_standard(void *slot)
{
    thread_start start = begin(slot);
    return start.standard(start.argument);
}

TK_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    thread_start *slot = prepare((thread_start){.posix = routine, .argument = argument});
    int result = TK_NEXT(pthread_create)(thread, attributes, slot ? run_posix : routine,
                                         slot ? slot : argument);
    if (slot && result != 0)
        release(slot);
    return result;
}

TK_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    thread_start *slot = prepare((thread_start){.standard = routine, .argument = argument});
    int result =
        TK_NEXT(thrd_create)(thread, slot ? run_standard : routine, slot ? slot : argument);
    if (slot && result != thrd_success)
        release(slot);
    return result;
}

void tk_tell_thread_name(pid_t tid, const char *name)
{
    if (tk_preload.is_on)
        tk_tell((tk_fact){.kind = TK_FACT_THREAD_NAMED, .tid = tid},
                tk_str_of(name, strnlen(name, NAME_SIZE - 1)));
}

/* The id of a thread's CPU clock is the one public thing that holds its tid. */
TK_EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
    clockid_t clock = 0;
    bool is_alive = pthread_getcpuclockid(thread, &clock) == 0;
    int result = TK_NEXT(pthread_setname_np)(thread, name);
    if (result == 0 && is_alive)
        tk_tell_thread_name((pid_t)(~(unsigned)clock >> 3), name);
    return result;
}
