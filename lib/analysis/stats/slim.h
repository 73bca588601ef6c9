/* A stage that leaves only what the figures need, so that the sort after it has little to hold. */
#ifndef TK_ANALYSIS_STATS_SLIM_H
#define TK_ANALYSIS_STATS_SLIM_H

#include "analysis/stats/keys.h"
#include "model/source.h"

/* What the stage saw. It is final once the stage has ended. */
typedef struct tk_slim_findings {
    int64_t end;           /* of the trace; INT64_MIN without a timed event */
    bool ends_have_values; /* for the keys that are arguments */
    bool cut;
    bool damaged;
} tk_slim_findings;

/*
 * Gives the phases B, E, X, b, e and C, all with times, and the names of threads and processes.
 * With a key that is an argument the result is never `sorted`, so a sort of its own follows, which
 * has read all before it gives any, and can be rewound. Keys and findings are borrowed.
 */
tk_source *tk_slim(tk_source *input, const tk_keys *keys, tk_slim_findings *findings);

/* The link of an async event from this stage. */
static inline uint64_t tk_slim_link(const tk_event *event)
{
    return event->fields[0].word;
}

#endif
