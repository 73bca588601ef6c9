#include "record/sampler/finder.h"

#include <dirent.h>
#include <errno.h>

#include "base/helper_thread.h"
#include "base/number_parse.h"
#include "record/core/clock.h"
#include "record/core/kernel.h"
#include "record/core/system.h"
#include "record/own_threads.h"
#include "record/sampler/timers.h"

enum {
    SHORTEST_PAUSE = 2 * TK_MILLISECOND,
    LONGEST_PAUSE = 10 * TK_MILLISECOND,
    /* With many threads the pause is longer still, so that the search takes 2% of a core. */
    PAUSE_FOR_EACH_SEARCH = 50
};

static pthread_t finder;
static uint32_t must_stop;
static int64_t usual_pause;

static void find_threads(void)
{
    DIR *listing = opendir("/proc/self/task");
    if (!listing)
        return;
    pid_t own_tid = tk_kernel_tid();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int64_t tid = 0;
        if (tk_parse_int(tk_str_from(entry->d_name), &tid) && tid != own_tid)
            tk_timers_add((pid_t)tid);
    }
    closedir(listing);
}

static void *run_finder(void *unused)
{
    tk_own_thread_begin();
    int64_t checked_at = tk_system_time(CLOCK_MONOTONIC);
    for (bool is_done = false; !is_done;) {
        int64_t used = tk_system_time(CLOCK_THREAD_CPUTIME_ID);
        find_threads();
        used = tk_system_time(CLOCK_THREAD_CPUTIME_ID) - used;
        tk_kernel_time pause = tk_kernel_time_of(TK_MAX(usual_pause, used * PAUSE_FOR_EACH_SEARCH));
        tk_kernel_sleep_on(&must_stop, false, &pause);
        is_done = TK_LOAD(must_stop);
        int64_t now = tk_system_time(CLOCK_MONOTONIC);
        if (!is_done && now - checked_at >= TK_SECOND) {
            checked_at = now;
            is_done = tk_only_own_threads_remain();
        }
    }
    tk_own_thread_end();
    return unused;
}

bool tk_finder_start(unsigned hertz)
{
    usual_pause = TK_MIN(TK_MAX(TK_SECOND / hertz, SHORTEST_PAUSE), LONGEST_PAUSE);
    must_stop = false;
    if (tk_start_helper_thread(&finder, run_finder, NULL))
        return true;
    errno = EAGAIN;
    return false;
}

void tk_finder_stop(void)
{
    TK_STORE(must_stop, true);
    tk_kernel_wake(&must_stop, 1);
    tk_own_thread_join(finder);
}
