/*
 * The sort's store: runs of packed events, each in order, one after another in a spool.
 *
 * Each batch is sorted while it is in the cache, and extends the last run if it can. So a trace in
 * order is one run, and one that is nearly in order has few runs that overlap in time.
 */
#ifndef TK_SORT_RUNS_H
#define TK_SORT_RUNS_H

#include "io/spool.h"
#include "model/batch.h"
#include "sort/key.h"
#include "sort/packing.h"

typedef struct tk_block_header {
    uint64_t size : 62;
    uint64_t holds : 2;
} tk_block_header;

/* Its events are all timed, or none is. */
typedef struct tk_run {
    uint64_t start; /* in the spool */
    uint64_t end;
    tk_sort_key first; /* without the shift */
    int64_t last_time;
    int64_t shift;
    size_t section;
    size_t largest_block;
} tk_run;

typedef struct tk_runs {
    tk_spool *spool;
    TK_ARRAY(tk_run) list;
    tk_packer packer;
    size_t section;
    tk_sort_key last; /* of the last run */
    bool can_extend;
    tk_buffer block;

    bool is_by_key; /* events are ordered by the keys of their batches */
    TK_ARRAY(tk_sort_key) keys;
} tk_runs;

/* `runs` is all zeros. False if there is no memory. */
bool tk_runs_start(tk_runs *runs, size_t memory, size_t dictionary_memory, const char *temp_dir);

tracekit_status tk_runs_add(tk_runs *runs, const tk_batch *batch, tk_error *error);

/* Ends the last run, which must be done before it is read. */
tracekit_status tk_runs_end(tk_runs *runs, tk_error *error);

void tk_runs_free(tk_runs *runs);

#endif
