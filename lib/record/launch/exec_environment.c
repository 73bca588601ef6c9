#define _GNU_SOURCE
#include "record/launch/exec_environment.h"

#include <stdlib.h>
#include <unistd.h>

void tk_exec_environment_set(tk_exec_environment *environment, const char *name, const char *value)
{
    tk_buffer_printf(&environment->changes, "%s=%s", name, value);
    tk_buffer_add_byte(&environment->changes, '\0');
}

void tk_exec_environment_add(tk_exec_environment *environment, const char *name, const char *item)
{
    const char *others = getenv(name);
    if (!others || !*others) {
        tk_exec_environment_set(environment, name, item);
    } else if (!strstr(others, item)) {
        tk_buffer_printf(&environment->changes, "%s=%s:%s", name, others, item);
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

char **tk_exec_environment_list(tk_exec_environment *environment)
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

void tk_exec_environment_free(tk_exec_environment *environment)
{
    tk_buffer_free(&environment->changes);
    free(environment->variables.items);
}
