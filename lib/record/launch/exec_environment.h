/* Our environment with changes, for a command that we run. */
#ifndef TK_RECORD_LAUNCH_EXEC_ENVIRONMENT_H
#define TK_RECORD_LAUNCH_EXEC_ENVIRONMENT_H

#include <stdbool.h>

#include "base/array.h"
#include "base/buffer.h"

/* All zeros changes nothing. */
typedef struct tk_exec_environment {
    tk_buffer changes; /* "NAME=VALUE" strings, each with its NUL */
    TK_ARRAY(char *) variables;
} tk_exec_environment;

/* An empty value removes the variable. */
void tk_exec_environment_set(tk_exec_environment *environment, const char *name, const char *value);

/* Adds to the end of a list with colons, such as LD_PRELOAD, unless that has the item. */
void tk_exec_environment_add(tk_exec_environment *environment, const char *name, const char *item);

/* Our own environment with the changes, as exec takes it. NULL if there was no memory. */
char **tk_exec_environment_list(tk_exec_environment *environment);

void tk_exec_environment_free(tk_exec_environment *environment);

#endif
