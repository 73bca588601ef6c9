/* The environment that a process passes to exec or posix_spawn. Nothing here allocates. */
#include "record/preload/preload.h"

#define FOLDER_PREFIX TK_FOLDER_VARIABLE "="
#define ASAN_PREFIX TK_ASAN_VARIABLE "="
#define ASAN_SUFFIX ":" TK_ASAN_OPTION

enum {
    LARGEST_COPY = 64 * 1024 /* it lies on the stack */
};

static char *const *find(char *const environment[], const char *prefix)
{
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return environment;
    }
    return NULL;
}

/* Our variables are not put back into an environment that lacks them: the program would see it. */
bool tk_is_followed(char *const environment[])
{
    char *const *preload = find(environment, "LD_PRELOAD=");
    char *const *folder = find(environment, FOLDER_PREFIX);
    return preload && folder && strstr(*preload, TK_PRELOAD_NAME) &&
           strcmp(*folder + strlen(FOLDER_PREFIX), tk_preload.folder) == 0;
}

/* A script that sets ASAN_OPTIONS drops the option that the launch added. */
static const char *incomplete_asan_options(char *const environment[])
{
    char *const *options = find(environment, ASAN_PREFIX);
    return options && !strstr(*options, TK_ASAN_OPTION) ? *options : NULL;
}

static size_t count_of(char *const environment[])
{
    size_t count = 0;
    while (environment[count])
        count++;
    return count;
}

size_t tk_child_environment_size(char *const environment[])
{
    const char *options = incomplete_asan_options(environment);
    if (!(options || tk_is_sandboxed) || !tk_preload.folder[0] || !tk_is_followed(environment))
        return 0;
    size_t size = (count_of(environment) + 1) * sizeof *environment +
                  (options ? strlen(options) + sizeof ASAN_SUFFIX : 0);
    return size <= LARGEST_COPY ? size : 0;
}

/* A sandbox outlasts exec, so the next program must not record either. */
char *const *tk_child_environment(char *const environment[], void *room, size_t size)
{
    if (size == 0)
        return environment;
    const char *options = incomplete_asan_options(environment);
    char **copy = room;
    char *text = (char *)(copy + count_of(environment) + 1);
    if (options)
        stpcpy(stpcpy(text, options), ASAN_SUFFIX);
    for (; *environment; environment++) {
        if (!tk_is_sandboxed || strncmp(*environment, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0)
            *copy++ = *environment == options ? text : *environment;
    }
    *copy = NULL;
    return room;
}
