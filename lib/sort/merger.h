/* Reading runs as one stream in key order. A run is open only while the time is within it. */
#ifndef TK_SORT_MERGER_H
#define TK_SORT_MERGER_H

#include "sort/runs.h"

typedef struct tk_run_cursor tk_run_cursor;

/* All zeros is a merger of nothing. */
typedef struct tk_merger {
    const tk_runs *runs;
    unsigned wants; /* if not 0, it may be spared the blocks that hold none of that */
    bool keeps_serials;
    TK_ARRAY(tk_sort_key) waiting; /* the first key of each run, in order */
    size_t next_waiting;
    TK_ARRAY(tk_run_cursor *) heap; /* the open runs, the next first */
    tk_run_cursor *spare;
} tk_merger;

/* Starts over with the runs from `first` up to `end`. */
tracekit_status tk_merger_start(tk_merger *merger, const tk_runs *runs, size_t first, size_t end,
                                tk_error *error);

/*
 * Adds events until the batch is full, and then as many as `tied_spans` further events of the same
 * time. TRACEKIT_EOF if there are none.
 */
tracekit_status tk_merger_fill(tk_merger *merger, tk_batch *batch, size_t tied_spans,
                               tk_error *error);

void tk_merger_free(tk_merger *merger);

/* Joins neighbouring runs until those that are open at any one time need at most `memory`. */
tracekit_status tk_reduce_runs(tk_runs *runs, size_t memory, tk_error *error);

#endif
