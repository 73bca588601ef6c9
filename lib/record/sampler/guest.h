/*
 * How a program's libtracekit lends its activities and hit counters to the sampler of the preloaded
 * library. The two may be of different versions, so a change here needs a new name.
 */
#ifndef TK_RECORD_SAMPLER_GUEST_H
#define TK_RECORD_SAMPLER_GUEST_H

#include <stdbool.h>
#include <stdint.h>

#define TK_HOST_SYMBOL "tracekit_preload_host_1"

/* Both are async-signal-safe. */
typedef struct tk_guest {
    const char *(*activity)(void);
    /* Reports the hits since the last call. */
    void (*take_hits)(void (*report)(const char *name, uint64_t count));
} tk_guest;

/* NULL unregisters. Returns whether the host is sampling. */
typedef bool (*tk_host)(const tk_guest *guest);

#endif
