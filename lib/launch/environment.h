/* The environment that makes a command record. */
#ifndef TK_LAUNCH_ENVIRONMENT_H
#define TK_LAUNCH_ENVIRONMENT_H

#include <limits.h>
#include <stdbool.h>

#include "base/array.h"
#include "base/buffer.h"

/* All zeros changes nothing. */
typedef struct tk_environment {
    tk_buffer changes; /* "NAME=VALUE" strings, each with its NUL */
    TK_ARRAY(char *) variables;
} tk_environment;

/* An empty value removes the variable. */
void tk_environment_set(tk_environment *environment, const char *name, const char *value);

/* Adds the library to those that LD_PRELOAD already names. */
void tk_environment_preload(tk_environment *environment, const char *library);

/* Our own environment with the changes, as exec takes it. NULL if there was no memory. */
char **tk_environment_list(tk_environment *environment);

void tk_environment_free(tk_environment *environment);

/* Looks for the preloaded library near the file that holds this code. */
bool tk_find_preload(char path[PATH_MAX]);

#endif
