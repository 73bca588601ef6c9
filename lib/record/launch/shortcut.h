/*
 * A shortcut for the spans of instrumented functions, which come by the million.
 *
 * The recorder has written them as FXT that displays rightly, and only their names have to change.
 * So where the output is FXT, their records are copied to its front as they are, after new string
 * records. All else goes on to a reader, and through the sort.
 */
#ifndef TK_RECORD_LAUNCH_SHORTCUT_H
#define TK_RECORD_LAUNCH_SHORTCUT_H

#include "record/launch/part.h"

typedef struct tk_shortcut tk_shortcut;

/* NULL where it does not apply, or would not pay. */
tk_shortcut *tk_shortcut_open(tk_part *part, const char *path);

/* A tracekit_read_callback for the rest. It must run on the thread that owns the part. */
ptrdiff_t tk_shortcut_read(void *context, void *buffer, size_t size);

/* Accepts NULL. */
void tk_shortcut_close(tk_shortcut *shortcut);

#endif
