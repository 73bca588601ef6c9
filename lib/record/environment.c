#define _GNU_SOURCE
#include "record/environment.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/core/embed.h"
#include "record/core/names.h"
#include "record/core/session.h"
#include "record/core/variables.h"
#include "record/sandbox_watch.h"

#define OUTPUT_PREFIX TK_OUTPUT_VARIABLE "="

/*
 * The entry that is put in the environment. It has a mapping of its own, which outlasts the library
 * if that is unloaded, and where the next copy finds it. A new layout needs a new magic number.
 */
typedef struct diversion {
    uint64_t magic;
    pid_t left_in; /* the process in which its library was unloaded, or 0 */
    char entry[sizeof OUTPUT_PREFIX + TK_PATH_SIZE];
    char pattern[TK_PATH_SIZE];
    char given[]; /* the value that it replaced */
} diversion;

#define DIVERSION_MAGIC UINT64_C(0x317476696474726b)

static diversion *own;

static const char *value_of(const char *name)
{
    const char *value = secure_getenv(name);
    return value && value[0] ? value : NULL;
}

tracekit_status tk_environment_ring_size(uint64_t *size, tk_error *error)
{
    *size = 0;
    const char *text = value_of(TK_RING_VARIABLE);
    if (!text || tracekit_parse_size(text, size) == TRACEKIT_OK)
        return TRACEKIT_OK;
    return tk_fail(error, TRACEKIT_ERROR_USAGE, TK_RING_VARIABLE " is not a size such as 16M");
}

/* A launch gets the events in spite of a wrong size. */
static void follow_launch(const char *folder)
{
    tk_error error = {0};
    uint64_t ring_size = 0;
    if (tk_environment_ring_size(&ring_size, &error) != TRACEKIT_OK)
        tk_session_complain(&error);
    tk_record_into_folder(folder, ring_size, NULL);
}

void tk_environment_follow(void)
{
    if (tk_is_sandboxed)
        return;
    if (tk_categories_suggest(value_of(TK_CATEGORIES_VARIABLE)) != TRACEKIT_OK)
        tk_session_complain(&tk_session.refusal);
    tk_clock clock;
    if (tk_clock_from_text(value_of(TK_CLOCK_VARIABLE), &clock))
        tk_session_share_clock(&clock);
    const char *folder = value_of(TK_FOLDER_VARIABLE);
    if (folder)
        follow_launch(folder);
}

/* The header is looked at only where it lies in the same page as the value. */
static diversion *present_diversion(void)
{
    size_t offset = offsetof(diversion, entry) + strlen(OUTPUT_PREFIX);
    char *value = secure_getenv(TK_OUTPUT_VARIABLE);
    diversion *found = (uintptr_t)value % TK_PAGE_SIZE == offset ? (void *)(value - offset) : NULL;
    return found && found->magic == DIVERSION_MAGIC ? found : NULL;
}

const char *tk_environment_output(void)
{
    return own && own == present_diversion() ? own->given : value_of(TK_OUTPUT_VARIABLE);
}

const char *tk_environment_left_output(void)
{
    const diversion *found = present_diversion();
    return found && found->left_in == getpid() ? found->pattern : NULL;
}

/* Unlike setenv, one store to an existing entry cannot upset another thread's getenv. */
void tk_environment_divert_children(const char *pattern, bool get_files)
{
    char **place = environ;
    while (place && *place && !tk_str_starts_with(tk_str_from(*place), TK_STR(OUTPUT_PREFIX)))
        place++;
    if (tk_environment_left_output()) {
        own = present_diversion();
        own->left_in = 0;
    }
    if (!place || !*place || (own && *place == own->entry))
        return;
    const char *given = *place + strlen(OUTPUT_PREFIX);
    diversion *made = tk_map_inherited(sizeof *made + strlen(given) + 1);
    if (!made)
        return;
    made->magic = DIVERSION_MAGIC;
    memcpy(made->pattern, pattern, strlen(pattern) + 1);
    memcpy(made->given, given, strlen(given) + 1);
    char *value = TK_PUT_LITERAL(made->entry, OUTPUT_PREFIX);
    if (get_files)
        tk_path_tag(value, pattern, ".%p");
    own = made;
    TK_PUBLISH(*place, made->entry);
}

static tk_sandbox_watch watch_sandbox;

__attribute__((constructor)) static void on_load(void)
{
    void *found =
        getenv(TK_SETTINGS_VARIABLE) ? dlsym(RTLD_DEFAULT, TK_SANDBOX_WATCH_SYMBOL) : NULL;
    memcpy(&watch_sandbox, &found, sizeof found);
    if (found)
        watch_sandbox(tk_record_set_sandboxed, true);
}

__attribute__((destructor)) static void on_unload(void)
{
    if (own)
        own->left_in = tk_own_pid();
    if (watch_sandbox)
        watch_sandbox(tk_record_set_sandboxed, false);
}
