/* The variables that steer the recorder. Privileged programs ignore them. These need the lock. */
#ifndef TK_RECORD_ENVIRONMENT_H
#define TK_RECORD_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Follows all variables but $TRACEKIT_OUTPUT. A launcher's folder starts a recording. */
void tk_environment_follow(void);

/* $TRACEKIT_OUTPUT as it was given, or NULL. */
const char *tk_environment_output(void);

/*
 * The output to which an unloaded copy of the library, such as an earlier load of a plugin,
 * recorded in this process; or NULL.
 */
const char *tk_environment_left_output(void);

/* $TRACEKIT_RING in bytes, or 0 without one. */
tracekit_status tk_environment_ring_size(uint64_t *size, tk_error *error);

/*
 * Changes $TRACEKIT_OUTPUT so that programs run from now on leave this one's trace alone: they get
 * a file of their own beside `pattern`, or no output.
 */
void tk_environment_divert_children(const char *pattern, bool get_files);

#endif
