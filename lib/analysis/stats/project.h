/* A stage that leaves only what the figures need, so that the sort after it has little to hold. */
#ifndef TK_ANALYSIS_STATS_PROJECT_H
#define TK_ANALYSIS_STATS_PROJECT_H

#include "analysis/stats/keys.h"
#include "model/omissions.h"
#include "model/source.h"

/* What the stage saw. It is final once the stage has ended. */
typedef struct tk_projection {
    int64_t end;           /* of the trace; INT64_MIN without a timed event */
    bool ends_have_values; /* for the keys that are arguments */
    bool asks_for_async;   /* a filter before it does, by their phase */
    bool cut;
    bool damaged;
    tk_omissions omissions;
} tk_projection;

/*
 * Gives the phases of spans and counters, all with times, and the names of threads and processes.
 * With a key that is an argument the result is never `sorted`, so a sort of its own follows, which
 * has read all before it gives any, and can be rewound. Keys and projection are borrowed.
 */
tk_source *tk_project(tk_source *input, const tk_keys *keys, tk_projection *projection);

#endif
