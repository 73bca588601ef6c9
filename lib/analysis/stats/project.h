/* A stage that leaves only what the figures need, so that the sort after it has little to hold. */
#ifndef TK_ANALYSIS_STATS_PROJECT_H
#define TK_ANALYSIS_STATS_PROJECT_H

#include "model/omissions.h"
#include "model/rank.h"
#include "model/source.h"

/* What is needed beside the names, times and CPU times of spans. The pointers are borrowed. */
typedef struct tk_needs {
    const tk_str *paths; /* of arguments */
    size_t path_count;
    bool all_args;
    bool category;
    bool counters;
    tk_ranks *ranks; /* takes the members; may be NULL */
} tk_needs;

/* What the stage saw. It is final once the stage has ended. */
typedef struct tk_projection {
    int64_t end;           /* of the trace; INT64_MIN without a timed event */
    bool ends_have_values; /* for the arguments that are needed */
    bool asks_for_async;   /* a filter before it does, by their phase */
    bool cut;
    bool damaged;
    bool matched_nothing; /* a filter before it */
    tk_omissions omissions;
    const tk_ranks *ranks; /* those of the needs */
} tk_projection;

/*
 * Gives the phases of spans and counters, all with times, and the names of threads and processes.
 * The projection is borrowed.
 */
tk_source *tk_project(tk_source *input, const tk_needs *needs, tk_projection *projection);

#endif
