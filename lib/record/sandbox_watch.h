/*
 * How a program's libtracekit hears from the preloaded library that the process is about to filter
 * its system calls. The two may be of different versions, so a change here needs a new name.
 */
#ifndef TK_RECORD_SANDBOX_WATCH_H
#define TK_RECORD_SANDBOX_WATCH_H

#include <stdbool.h>

#define TK_SANDBOX_WATCH_SYMBOL "tracekit_preload_watch_sandbox_1"

/* Called with true before the attempt, and with false if it has failed. */
typedef void (*tk_sandbox_watcher)(bool is_sandboxed);

/* Adds or removes a watcher. */
typedef void (*tk_sandbox_watch)(tk_sandbox_watcher watcher, bool adds);

#endif
