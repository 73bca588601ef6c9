/* A build log, followed by clang's time traces, each moved onto the lane and time of its edge. */
#ifndef TK_OPS_MERGE_TIME_TRACES_H
#define TK_OPS_MERGE_TIME_TRACES_H

#include "ops/merge/merger.h"

typedef struct tk_edge {
    int64_t pid;
    int64_t tid;
    int64_t start;
    int64_t duration;
} tk_edge;

typedef struct tk_time_trace {
    bool is_time_trace; /* of one run of the compiler, on one thread */
    int64_t first;
    int64_t last;
} tk_time_trace;

/* Reads an unread file and rewinds it. An error stays the source's. */
tk_time_trace tk_measure_time_trace(tk_source *source);

/* Takes over the log, as tk_stage_new does. The merger is borrowed. */
tk_source *tk_with_time_traces(tk_source *log, tracekit_merger *merger);

/*
 * Takes over the file, unless there is no memory. If it turns out not to be a time trace that fits
 * the edge, it goes back to the end of the merger's candidates.
 */
bool tk_offer_time_trace(tk_source *log, tk_candidate file, tk_edge edge);

#endif
