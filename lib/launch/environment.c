#define _GNU_SOURCE
#include "launch/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launch/settings.h"
#include "symbols/mapping.h"
#include "symbols/symbols.h"

void tk_environment_set(tk_environment *environment, const char *name, const char *value)
{
    tk_buffer_printf(&environment->changes, "%s=%s", name, value);
    tk_buffer_add_byte(&environment->changes, '\0');
}

void tk_environment_preload(tk_environment *environment, const char *library)
{
    const char *others = getenv("LD_PRELOAD");
    if (!others || !*others) {
        tk_environment_set(environment, "LD_PRELOAD", library);
    } else if (!strstr(others, library)) {
        tk_buffer_printf(&environment->changes, "LD_PRELOAD=%s:%s", others, library);
        tk_buffer_add_byte(&environment->changes, '\0');
    }
}

static bool is_changed(const tk_buffer *changes, const char *variable)
{
    for (size_t at = 0; at < changes->size; at += strlen(changes->data + at) + 1) {
        if (strncmp(changes->data + at, variable, strcspn(changes->data + at, "=") + 1) == 0)
            return true;
    }
    return false;
}

char **tk_environment_list(tk_environment *environment)
{
    const tk_buffer *changes = &environment->changes;
    if (changes->failed)
        return NULL;
    for (char **variable = environ; variable && *variable; variable++) {
        if (!is_changed(changes, *variable) && !TK_PUSH(environment->variables, *variable))
            return NULL;
    }
    for (size_t at = 0; at < changes->size; at += strlen(changes->data + at) + 1) {
        char *change = changes->data + at;
        if (change[strcspn(change, "=") + 1] && !TK_PUSH(environment->variables, change))
            return NULL;
    }
    return TK_PUSH(environment->variables, NULL) ? environment->variables.items : NULL;
}

void tk_environment_free(tk_environment *environment)
{
    tk_buffer_free(&environment->changes);
    free(environment->variables.items);
}

bool tk_find_preload(char path[PATH_MAX])
{
    /* From the build tree, from an installed libtracekit.so, and from an installed program. */
    static const char *const places[] = {".", "tracekit",
                                         TK_INSTALL_LIBDIR_FROM_BINDIR "/tracekit"};
    tk_mapping mapping;
    char self[TK_MAPPING_MAX_PATH];
    if (!tk_mapping_find((uintptr_t)tk_find_preload, &mapping, self))
        return false;
    self[strlen(self) - tk_base_name(tk_str_from(self)).size] = '\0';
    for (size_t i = 0; i < TK_COUNT(places); i++) {
        char candidate[PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s%s/" TK_PRELOAD_NAME, self, places[i]);
        if (realpath(candidate, path))
            return true;
    }
    return false;
}
