#include "record/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/number_parse.h"
#include "base/text_parts.h"
#include "model/recorded.h"
#include "record/core/embed.h"
#include "record/core/kernel.h"
#include "record/core/loss_mark.h"

tk_preload_state tk_preload;

/* The linker marks the ends of the section. */
extern tk_next first_next[] __asm__("__start_tk_nexts") __attribute__((visibility("hidden")));
extern tk_next end_of_nexts[] __asm__("__stop_tk_nexts") __attribute__((visibility("hidden")));

static bool has_glibc(void)
{
    const char *(*volatile version)(void) = gnu_get_libc_version;
    return version != NULL;
}

/* glibc links its own into the library, and that one cannot do without __register_atfork. */
int register_atfork(void (*)(void), void (*)(void), void (*)(void),
                    void *) __asm__("__register_atfork");

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    return has_glibc() ? register_atfork(prepare, parent, child, NULL) : 0;
}

/* Without a version, glibc before 2.36 gives the condition variables of 2002. */
void *tk_next_function(tk_next *next)
{
    int saved_errno = errno;
    bool needs_version = has_glibc() &&
                         strncmp(next->name, "pthread_cond_", strlen("pthread_cond_")) == 0 &&
                         strverscmp(gnu_get_libc_version(), "2.36") < 0;
    void *function = needs_version ? dlvsym(RTLD_NEXT, next->name, "GLIBC_2.3.2") : NULL;
    if (!function)
        function = dlsym(RTLD_NEXT, next->name);
    atomic_store_explicit(&next->function, function, memory_order_relaxed);
    errno = saved_errno;
    return function;
}

uint32_t tk_pid_namespace_of(pid_t own_pid)
{
    return own_pid == tk_preload.pid ? tk_preload.pid_namespace : tk_kernel_pid_namespace();
}

void tk_tell(tk_fact fact, tk_str text)
{
    if (TK_LOAD(tk_is_sandboxed))
        return;
    int saved_errno = errno;
    pid_t pid = getpid();
    fact.pid_namespace = tk_pid_namespace_of(pid);
    fact.time = fact.time ? fact.time : tk_preload_now();
    fact.pid = fact.pid ? fact.pid : pid;
    fact.tid = fact.tid ? fact.tid : tk_kernel_tid();
    if (!tk_journal_append(tk_preload.journal, fact, text))
        tk_loss_mark_add(tk_preload.folder, fact.pid_namespace);
    errno = saved_errno;
}

void tk_tell_loss(const char *reason)
{
    tk_tell((tk_fact){.kind = TK_FACT_LOST}, tk_str_from(reason));
}

static bool read_settings(tk_str list)
{
    for (size_t i = 0; i < TK_SETTING_COUNT; i++) {
        if (!tk_parse_uint(tk_take_until(&list, ','), &tk_preload.settings[i]))
            return false;
    }
    return true;
}

static bool read_environment(void)
{
    static const char journal[] = "/" TK_JOURNAL_NAME;
    const char *folder = secure_getenv(TK_FOLDER_VARIABLE);
    const char *settings = secure_getenv(TK_SETTINGS_VARIABLE);
    if (!folder || strlen(folder) + sizeof journal > PATH_MAX || !settings ||
        !tk_clock_from_text(secure_getenv(TK_CLOCK_VARIABLE), &tk_preload.clock) ||
        !read_settings(tk_str_from(settings))) {
        memset(tk_preload.settings, 0, sizeof tk_preload.settings);
        return false;
    }
    memcpy(tk_preload.folder, folder, strlen(folder) + 1);
    memcpy(stpcpy(tk_preload.journal, folder), journal, sizeof journal);
    return true;
}

void tk_preload_start_recorder(void)
{
    tk_locked locked;
    tk_lock(&locked);
    if (!tk_preload.has_recorder && !tk_is_sandboxed) {
        tracekit_record_name_process(TK_PRELOAD_NAME);
        tk_record_into_folder(tk_preload.folder, tk_preload.ring_size, &tk_preload.clock);
        tk_preload.has_recorder = true;
    }
    tk_unlock(&locked);
}

/* Categories can leave functions out. All else here was asked for by an option of its own. */
static void choose_events(void)
{
    const char *ring = secure_getenv(TK_RING_VARIABLE);
    if (ring)
        tracekit_parse_size(ring, &tk_preload.ring_size);
    const char *categories = secure_getenv(TK_CATEGORIES_VARIABLE);
    if (categories || tk_preload.settings[TK_SETTING_WRAP] ||
        tk_preload.settings[TK_SETTING_SAMPLE_RATE])
        tk_preload_start_recorder();
    tk_preload.records_functions = true;
    if (categories) {
        tracekit_record_set_categories(categories);
        tk_preload.records_functions = tracekit_record_is_on(TK_FUNCTION_CATEGORY);
        tracekit_record_set_categories(NULL);
    }
}

static TK_NEVER_INLINE void tell_loaded(char *const argv[])
{
    char room[TK_FACT_MAX_TEXT];
    const char *path = (const char *)getauxval(AT_EXECFN);
    tk_tell((tk_fact){.kind = TK_FACT_LOADED, .birth.parent_pid = getppid()},
            tk_command_text(room, path, argv));
}

static void start(char *const argv[])
{
    static atomic_bool has_started;
    if (atomic_load(&has_started) || !environ || atomic_exchange(&has_started, true))
        return;
    int saved_errno = errno;
    for (tk_next *next = first_next; next < end_of_nexts; next++) {
        if (!tk_next_function(next))
            dlerror();
    }
    if (has_glibc() && read_environment()) {
        tk_preload.pid = getpid();
        tk_preload.pid_namespace = tk_kernel_pid_namespace();
        tell_loaded(argv);
        choose_events();
        tk_processes_start();
        tk_threads_start();
        tk_samples_start();
        tk_preload.is_on = true;
    }
    errno = saved_errno;
}

/* Only glibc passes these. */
__attribute__((constructor)) static void on_load(int argc, char **argv)
{
    (void)argc;
    start(argv);
}

bool tk_preload_is_on(void)
{
    if (!tk_preload.is_on)
        start((char *[]){program_invocation_name, NULL});
    return tk_preload.is_on;
}

void tk_record_follow_environment(void)
{
}

bool tk_record_encode_rich(const tk_request *request, tk_buffer *records)
{
    (void)request;
    (void)records;
    return false;
}

/* For a program that has lost ASAN_OPTIONS. */
TK_EXPORT const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return TK_ASAN_OPTION;
}
