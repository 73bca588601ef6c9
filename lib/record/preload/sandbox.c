/*
 * A process that filters its system calls may be killed for any of ours. So its recording ends just
 * before, and that of its later children with it.
 */
#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/core/embed.h"
#include "record/preload/preload.h"
#include "record/sandbox_watch.h"

enum {
    MAX_WATCHERS = 64,
    MOST_ARGUMENTS = 6
};

static _Atomic tk_sandbox_watcher watchers[MAX_WATCHERS];

TK_EXPORT void watch(tk_sandbox_watcher watcher, bool adds) __asm__(TK_SANDBOX_WATCH_SYMBOL);

void watch(tk_sandbox_watcher watcher, bool adds)
{
    for (size_t i = 0; i < MAX_WATCHERS; i++) {
        tk_sandbox_watcher expected = adds ? NULL : watcher;
        if (atomic_compare_exchange_strong(&watchers[i], &expected, adds ? watcher : NULL))
            break;
    }
    if (adds && tk_is_sandboxed)
        watcher(true);
}

/* system and popen pass on `environ` out of our sight, so the folder is blanked where it lies. */
static void set_sandboxed(bool is_sandboxed)
{
    static char *blanked;
    char *folder = getenv(TK_FOLDER_VARIABLE);
    if (is_sandboxed && folder && strcmp(folder, tk_preload.folder) == 0)
        *(blanked = folder) = '\0';
    else if (!is_sandboxed && folder && folder == blanked)
        *folder = tk_preload.folder[0];
    tk_preload.is_on = !is_sandboxed;
    tk_record_set_sandboxed(is_sandboxed);
    for (size_t i = 0; i < MAX_WATCHERS; i++) {
        tk_sandbox_watcher watcher = watchers[i];
        if (watcher)
            watcher(is_sandboxed);
    }
}

/* Returns whether it has stopped the recording. */
static bool stop_recording(void)
{
    if (!tk_preload_is_on())
        return false;
    int saved_errno = errno;
    tk_announce_if_vforked();
    tk_samples_flush();
    tk_samples_stop();
    tk_tell((tk_fact){.kind = TK_FACT_SANDBOXED}, TK_STR(""));
    set_sandboxed(true);
    errno = saved_errno;
    return true;
}

static void resume_recording(void)
{
    int saved_errno = errno;
    set_sandboxed(false);
    tk_tell((tk_fact){.kind = TK_FACT_SANDBOX_FAILED}, TK_STR(""));
    tk_samples_start();
    errno = saved_errno;
}

/* Libraries probe for seccomp with calls that must fail: these have no filter, or wrong flags. */
static bool prctl_sandboxes(int option, long mode, long filter)
{
    return option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter);
}

static bool call_sandboxes(long number, const long *values)
{
    if (number == SYS_seccomp && (unsigned)values[0] == SECCOMP_SET_MODE_STRICT)
        return (unsigned)values[1] == 0;
    if (number == SYS_seccomp)
        return (unsigned)values[0] == SECCOMP_SET_MODE_FILTER && values[2];
    return number == SYS_prctl && prctl_sandboxes((int)values[0], values[1], values[2]);
}

static bool may_lose_folder(long number)
{
    return number == SYS_pivot_root || number == SYS_move_mount || number == SYS_chroot ||
           number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid;
}

/* libseccomp comes this way. So do our own bare calls, which pass straight through. */
TK_EXPORT long syscall(long number, ...)
{
    va_list rest;
    va_start(rest, number);
    long values[MOST_ARGUMENTS];
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        values[i] = va_arg(rest, long);
    va_end(rest);
    bool has_stopped = call_sandboxes(number, values) && stop_recording();
    tk_change change = may_lose_folder(number) ? tk_before_change() : (tk_change){0};
    long result =
        TK_NEXT(syscall)(number, values[0], values[1], values[2], values[3], values[4], values[5]);
    tk_after_change(change);
    if (has_stopped && result < 0)
        resume_recording();
    return result;
}

TK_EXPORT int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    long values[4];
    for (size_t i = 0; i < TK_COUNT(values); i++)
        values[i] = va_arg(rest, long);
    va_end(rest);
    bool has_stopped = prctl_sandboxes(option, values[0], values[1]) && stop_recording();
    int result = TK_NEXT(prctl)(option, values[0], values[1], values[2], values[3]);
    if (has_stopped && result < 0)
        resume_recording();
    if (result == 0 && option == PR_SET_NAME)
        tk_tell_thread_name(0, (const char *)values[0]);
    return result;
}
